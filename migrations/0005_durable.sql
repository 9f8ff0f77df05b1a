-- docs/database.md explains the columns.

ALTER TABLE tasks ADD durable INTEGER DEFAULT 0;
ALTER TABLE queues ADD durable INTEGER DEFAULT 0;

CREATE INDEX dormant ON tasks (queue) WHERE status = 'running' AND supervisor_pid ISNULL;
