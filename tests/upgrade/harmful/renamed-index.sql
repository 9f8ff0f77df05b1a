-- The SQL of an old supervisor names its indexes.
-- Caught as: no such index: queue_order
DROP INDEX queue_order;
CREATE INDEX turn_order ON tasks (queue, attempt, blockers, priority DESC)
  WHERE status = 'running' AND queue NOTNULL;
