-- A migration may also do harm without any error.
-- Caught as: Notifications of delivered: expected '1', got '2'
UPDATE tasks SET pending = 1, notified = 0 WHERE notified = 1;
