-- Host call stacks: sampled or instrumented ones, or else the nested host slices of a trace.
-- Times are NULL where samples were only counted, and samples are NULL where nothing was sampled.

-- Threads run side by side, so their times do not add up to wall time.
CREATE TABLE stack_thread (
    id      INTEGER PRIMARY KEY, -- 1 is the main thread, or a far busier one; then by time
    process INTEGER,
    number  INTEGER,
    label   TEXT NOT NULL, -- distinct within the run: "thread 7", "rank 3, thread 0"
    source  TEXT NOT NULL, -- sampled, instrumented or traced
    time_ns REAL,
    samples INTEGER
);

-- The call tree of each thread.
CREATE TABLE stack_frame (
    id            INTEGER PRIMARY KEY, -- depth first, larger totals first
    thread_id     INTEGER NOT NULL REFERENCES stack_thread,
    parent_id     INTEGER REFERENCES stack_frame,
    depth         INTEGER NOT NULL, -- 0 at the top
    name          TEXT NOT NULL,
    self_ns       REAL,
    total_ns      REAL,
    self_samples  INTEGER,
    total_samples INTEGER,
    total_share   REAL, -- of the thread
    on_hot_path   INTEGER NOT NULL
);
CREATE INDEX stack_frame_on_hot_path ON stack_frame (thread_id) WHERE on_hot_path;

-- A function wherever it is called from. Its total counts a recursive call once.
CREATE TABLE hot_function (
    id            INTEGER PRIMARY KEY, -- within a thread, the most self time first
    thread_id     INTEGER REFERENCES stack_thread, -- NULL for the sum over all threads
    name          TEXT NOT NULL,
    self_ns       REAL,
    total_ns      REAL,
    self_samples  INTEGER,
    total_samples INTEGER,
    self_share    REAL, -- of the thread, or of all threads' summed time
    total_share   REAL
);
CREATE INDEX hot_function_by_thread ON hot_function (thread_id);
