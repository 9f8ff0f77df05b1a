-- Every process parses this schema when it opens the store, and SQLite keeps comments that stand
-- inside a statement. So the columns are explained in docs/database.md, not here.

CREATE TABLE tasks (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  description TEXT,
  command TEXT NOT NULL,
  argv TEXT NOT NULL,
  cwd TEXT NOT NULL,
  owner TEXT NOT NULL,
  status TEXT NOT NULL,
  phase TEXT,
  reason TEXT,
  error TEXT,
  exit_code INTEGER,
  signal TEXT,
  pid INTEGER,
  supervisor_pid INTEGER,
  create_time INTEGER NOT NULL,
  start_time INTEGER,
  end_time INTEGER,
  output_path TEXT NOT NULL,
  bytes_written INTEGER NOT NULL DEFAULT 0,
  bytes_dropped INTEGER NOT NULL DEFAULT 0,
  timeout_seconds REAL,
  is_agent INTEGER NOT NULL DEFAULT 0,
  notify_on_completion INTEGER NOT NULL DEFAULT 1,
  trigger_on_completion INTEGER NOT NULL DEFAULT 1,
  notified INTEGER NOT NULL DEFAULT 0,
  delivery_error TEXT,
  telemetry TEXT,
  user_cpu_ms INTEGER,
  system_cpu_ms INTEGER,
  max_rss_kib INTEGER,
  persist INTEGER NOT NULL DEFAULT 0,
  queue TEXT,
  key TEXT,
  after TEXT NOT NULL DEFAULT '[]',
  attempt INTEGER NOT NULL DEFAULT 0,
  slurm_job_id INTEGER,
  slurm_node TEXT,
  priority INTEGER NOT NULL DEFAULT 0,
  pending INTEGER NOT NULL DEFAULT 0,
  collected INTEGER NOT NULL DEFAULT 0,
  has_hook INTEGER NOT NULL DEFAULT 0,
  on_slurm INTEGER NOT NULL DEFAULT 0,
  bytes_unsaved INTEGER NOT NULL DEFAULT 0,
  blockers INTEGER NOT NULL DEFAULT 0,
  not_before INTEGER,
  stop_reason TEXT,
  end_order INTEGER,
  boot_id TEXT,
  pid_namespace INTEGER,
  supervisor_start INTEGER,
  session_mark INTEGER,
  output_pipe INTEGER,
  recipe BLOB,
  CONSTRAINT status_matches_reason CHECK (status IS CASE coalesce(reason, '')
    WHEN '' THEN 'running'
    WHEN 'exited' THEN CASE exit_code = 0 WHEN 1 THEN 'completed' WHEN 0 THEN 'failed' END
    WHEN 'signaled' THEN CASE WHEN signal NOTNULL AND exit_code ISNULL THEN 'failed' END
    WHEN 'start_failed' THEN 'failed'
    WHEN 'timeout' THEN 'failed'
    WHEN 'output_cap' THEN 'failed'
    WHEN 'dependency' THEN CASE WHEN start_time ISNULL THEN 'failed' END
    WHEN 'lost' THEN 'failed'
    WHEN 'user' THEN 'killed'
    WHEN 'shutdown' THEN 'killed' END),
  CONSTRAINT fields_match_status CHECK (CASE status WHEN 'running'
    THEN (phase IS 'active' OR phase IS 'waiting' OR phase IS 'draining' OR phase IS 'stopping')
      AND coalesce(reason, end_time, exit_code, signal, error) ISNULL AND pending + notified = 0
    ELSE phase ISNULL AND end_time NOTNULL AND (error ISNULL) = (status = 'completed')
      AND (exit_code ISNULL OR signal ISNULL) END),
  CONSTRAINT delivered_only_if_asked CHECK (pending + notified <= notify_on_completion),
  CONSTRAINT flags_are_0_or_1 CHECK ((is_agent | notify_on_completion | trigger_on_completion
    | notified | persist | pending | collected) >> 1 = 0),
  CONSTRAINT counts_are_not_negative CHECK ((bytes_written | bytes_dropped | attempt) >= 0)
);

-- Partial indexes keep each look-up independent of the length of the history, and a commit
-- writes only those that its row belongs to.
CREATE INDEX by_owner ON tasks (owner);
CREATE INDEX running ON tasks (queue) WHERE status = 'running';
CREATE INDEX finished ON tasks (end_order) WHERE end_order NOTNULL;
CREATE INDEX uncollected ON tasks (owner) WHERE collected = 0;
CREATE INDEX inbox ON tasks (owner, end_order) WHERE pending = 1;
CREATE UNIQUE INDEX running_keys ON tasks (key) WHERE status = 'running' AND key NOTNULL;
CREATE INDEX queue_order ON tasks (queue, attempt, blockers, priority DESC)
  WHERE status = 'running' AND queue NOTNULL;

CREATE TABLE queues (
  name TEXT PRIMARY KEY,
  jobs INTEGER NOT NULL DEFAULT 1 CHECK (jobs > 0),
  paused INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- What a running task still needs. A row goes when the dependency completes; otherwise `ended_as`
-- keeps its status, so that cleaning the dependency away cannot let the task start.
CREATE TABLE dependencies (
  task TEXT,
  needs TEXT,
  ended_as TEXT,
  PRIMARY KEY (task, needs)
) WITHOUT ROWID;
CREATE INDEX dependents ON dependencies (needs);

CREATE TABLE results (
  id TEXT PRIMARY KEY,
  retrieved INTEGER NOT NULL DEFAULT 0,
  refusal TEXT,
  content BLOB
);

CREATE VIEW task_summary AS SELECT id, name, status, exit_code,
  datetime(create_time / 1000, 'unixepoch', 'localtime') AS created,
  datetime(start_time / 1000, 'unixepoch', 'localtime') AS started,
  datetime(end_time / 1000, 'unixepoch', 'localtime') AS ended,
  round(max(0, coalesce(end_time, (julianday() - 2440587.5) * 864e5) - start_time) / 1e3, 3)
    AS duration_seconds
FROM tasks;
