export const MIGRATIONS = [
  `CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    pipeline TEXT NOT NULL,
    state TEXT NOT NULL,
    cause TEXT NOT NULL,
    scheduled_for TEXT,
    queued_at TEXT NOT NULL,
    started_at TEXT,
    ended_at TEXT,
    details TEXT NOT NULL DEFAULT '{}'
  ) STRICT;
  CREATE INDEX runs_of_pipeline ON runs (pipeline, number);
  CREATE UNIQUE INDEX runs_never_overlap ON runs (pipeline) WHERE ended_at IS NULL;
  CREATE TABLE run_log (
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    line INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (run, line)
  ) STRICT;
  CREATE TABLE schedules (pipeline TEXT PRIMARY KEY, cron TEXT NOT NULL, zone TEXT NOT NULL, due INTEGER NOT NULL) STRICT;
  CREATE TABLE owed_runs (pipeline TEXT PRIMARY KEY, cause TEXT NOT NULL, scheduled_for TEXT) STRICT`,
];
