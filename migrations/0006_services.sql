-- docs/database.md explains the columns.

ALTER TABLE tasks ADD restart TEXT;
ALTER TABLE tasks ADD ready_time INTEGER;
ALTER TABLE tasks ADD after_ready TEXT DEFAULT '[]';
ALTER TABLE tasks ADD interactive INTEGER DEFAULT 0;

ALTER TABLE dependencies ADD until_ready INTEGER;
