-- docs/database.md explains the columns.
ALTER TABLE tasks ADD project TEXT;
ALTER TABLE tasks ADD launched_from TEXT;
ALTER TABLE tasks ADD rerun_of TEXT;
ALTER TABLE tasks ADD rerun_as TEXT;
ALTER TABLE tasks ADD line_items INTEGER;
ALTER TABLE tasks ADD slots_wanted INTEGER;
ALTER TABLE tasks ADD restarts_asked INTEGER DEFAULT 0;

CREATE INDEX by_successor ON tasks (rerun_as) WHERE rerun_as NOTNULL;
