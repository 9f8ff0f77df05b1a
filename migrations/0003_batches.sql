-- docs/database.md explains the columns.

ALTER TABLE tasks ADD items TEXT;
ALTER TABLE tasks ADD jobs INTEGER;

CREATE TABLE items (
  task_id TEXT,
  n INTEGER,
  value NOT NULL,
  status TEXT DEFAULT 'waiting',
  exit_code INTEGER,
  start_time INTEGER,
  end_time INTEGER,
  error TEXT,
  attempt INTEGER,
  slot TEXT,
  output_from INTEGER,
  output_to INTEGER,
  PRIMARY KEY (task_id, n)
) WITHOUT ROWID;

-- The few that run or have failed, among the millions that wait or have completed.
CREATE INDEX open_items ON items (task_id, status) WHERE start_time NOTNULL AND status <> 'completed';
