-- Each BLOB is the serialised leakfarm.v1 message that its comment names.

CREATE TABLE jobs (
  id TEXT PRIMARY KEY,
  request_id TEXT NOT NULL UNIQUE,
  project TEXT NOT NULL,
  submitted_at INTEGER NOT NULL,  -- Unix seconds
  state INTEGER NOT NULL,         -- JobState
  job BLOB NOT NULL,              -- Job
  spec BLOB NOT NULL              -- JobSpec
);
CREATE INDEX jobs_by_state ON jobs (state);

-- The raw samples. Ids rise in the order that runs ended.
CREATE TABLE runs (
  id INTEGER PRIMARY KEY,
  job_id TEXT NOT NULL REFERENCES jobs,
  flow TEXT NOT NULL,
  measurement BLOB NOT NULL  -- Measurement
);
CREATE INDEX runs_by_flow ON runs (job_id, flow);

CREATE TABLE flow_results (
  job_id TEXT NOT NULL REFERENCES jobs,
  flow TEXT NOT NULL,
  result BLOB NOT NULL,  -- FlowResult, without its measurements
  PRIMARY KEY (job_id, flow)
);
