-- docs/database.md explains the columns.

ALTER TABLE tasks ADD restart TEXT;
ALTER TABLE tasks ADD ready_time INTEGER;
ALTER TABLE tasks ADD after_ready TEXT DEFAULT '[]';
ALTER TABLE tasks ADD interactive INTEGER DEFAULT 0;

ALTER TABLE dependencies ADD until_ready INTEGER;

-- A launch does not write it: the running tasks are few enough to be read.
CREATE INDEX finished_by_name ON tasks (name COLLATE NOCASE, owner) WHERE end_order NOTNULL;

DROP VIEW task_summary;
CREATE VIEW task_summary AS SELECT id, name, status, exit_code,
  datetime(create_time / 1000, 'unixepoch', 'localtime') AS created,
  datetime(start_time / 1000, 'unixepoch', 'localtime') AS started,
  datetime(end_time / 1000, 'unixepoch', 'localtime') AS ended,
  round(max(0, coalesce(end_time, (julianday() - 2440587.5) * 864e5) - start_time) / 1e3, 3)
    AS duration_seconds,
  error
FROM tasks;
