-- Lets a filtered list cost what it shows, and not what the history holds. All are partial, so a
-- launch writes none of them unless it joins a queue.

CREATE INDEX finished_by_owner ON tasks (owner, end_order) WHERE end_order NOTNULL;
CREATE INDEX by_end_time ON tasks (end_time) WHERE end_time NOTNULL;
CREATE INDEX by_queue ON tasks (queue) WHERE queue NOTNULL;
CREATE INDEX unsuccessful ON tasks (seq) WHERE error NOTNULL;
