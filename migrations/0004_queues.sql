-- docs/database.md explains the columns.

ALTER TABLE tasks ADD protocol INTEGER;
ALTER TABLE tasks ADD revision INTEGER DEFAULT 0;
ALTER TABLE tasks ADD held INTEGER DEFAULT 0;
ALTER TABLE tasks ADD weight INTEGER DEFAULT 1;
ALTER TABLE tasks ADD slot TEXT;
ALTER TABLE tasks ADD after_end TEXT DEFAULT '[]';

ALTER TABLE queues ADD slots TEXT;
ALTER TABLE queues ADD slot_env TEXT;

ALTER TABLE dependencies ADD any_end INTEGER;
