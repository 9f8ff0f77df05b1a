-- docs/database.md explains the columns.
ALTER TABLE tasks ADD project TEXT;
ALTER TABLE tasks ADD launched_from TEXT;
ALTER TABLE tasks ADD rerun_of TEXT;
ALTER TABLE tasks ADD rerun_as TEXT;
ALTER TABLE tasks ADD line_items INTEGER;
ALTER TABLE tasks ADD slots_wanted INTEGER;
ALTER TABLE tasks ADD restarts_asked INTEGER DEFAULT 0;
ALTER TABLE tasks ADD awaits_change INTEGER DEFAULT 0;
ALTER TABLE tasks ADD attempt_error TEXT;

CREATE INDEX by_successor ON tasks (rerun_as) WHERE rerun_as NOTNULL;

ALTER TABLE tasks ADD alerts INTEGER;

CREATE TABLE alerts (
  task_id TEXT,
  n INTEGER,
  kind TEXT,
  text TEXT,
  count INTEGER,
  time INTEGER,
  notified INTEGER DEFAULT 0,
  offered INTEGER,
  last_kind TEXT,
  last_text TEXT,
  PRIMARY KEY (task_id, n)
) WITHOUT ROWID;

CREATE UNIQUE INDEX pending_alerts ON alerts (task_id) WHERE notified = 0;

ALTER TABLE tasks ADD port INTEGER;
ALTER TABLE tasks ADD project_file TEXT;

CREATE TABLE ports (port INTEGER PRIMARY KEY, place TEXT, name TEXT, wish INTEGER);

ALTER TABLE tasks ADD every TEXT;
ALTER TABLE tasks ADD missed_runs INTEGER;

CREATE INDEX finished_single ON tasks (end_order) WHERE end_order NOTNULL AND every ISNULL;

ALTER TABLE tasks ADD memory_limit INTEGER;
ALTER TABLE tasks ADD memory_enforcer TEXT;
ALTER TABLE tasks ADD memory_peak INTEGER;
ALTER TABLE queues ADD memory INTEGER;

ALTER TABLE items ADD params TEXT;
ALTER TABLE items ADD telemetry TEXT;
ALTER TABLE items ADD max_rss_kib INTEGER;

-- Every stored row passes the wider CHECK, so the table need not be copied.
PRAGMA writable_schema = ON;
UPDATE sqlite_master SET sql = replace(sql, 'WHEN ''lost'' THEN',
  'WHEN ''memory'' THEN ''failed'' WHEN ''lost'' THEN') WHERE name = 'tasks' AND sql NOT LIKE '%''memory''%';
PRAGMA writable_schema = RESET;
