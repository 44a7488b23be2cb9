-- The record: session > run > call > source, and what readers and people made of each source.
-- Times are Unix milliseconds. Columns said to hold JSON hold the Rust type of the same name.
-- Rows arrive in batches, so triggers do the cascading: a foreign key would fail a whole batch
-- when another process deletes a session in mid-run. (REPLACE does not fire them.)

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    workspace TEXT,
    model TEXT,
    instructions TEXT,
    head TEXT -- the last message of the current branch
) STRICT;

-- Every origin whose text has entered a session.
CREATE TABLE session_origins (
    session TEXT NOT NULL,
    origin TEXT NOT NULL, -- JSON
    PRIMARY KEY (session, origin)
) STRICT, WITHOUT ROWID;

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL,
    message TEXT, -- its place in the conversation
    tool_call TEXT, -- the model's id for the call that started it
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    status TEXT NOT NULL,
    process TEXT NOT NULL,
    root TEXT NOT NULL, -- itself, or the run that it and its fellow replays go back to
    replay_of TEXT,
    started_at INTEGER NOT NULL,
    ms REAL,
    tally TEXT NOT NULL, -- JSON
    error TEXT, -- JSON
    shown_source TEXT, -- the whole of a result that reached the model cut
    setup TEXT NOT NULL, -- JSON: all that a replay restores
    value TEXT, -- JSON, as the script wrote it
    output TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX runs_by_session ON runs (session);
CREATE INDEX runs_by_root ON runs (root);
CREATE INDEX runs_live ON runs (process) WHERE status = 'running';

CREATE TABLE calls (
    run TEXT NOT NULL,
    id INTEGER NOT NULL,
    name TEXT NOT NULL,
    status TEXT NOT NULL,
    line INTEGER,
    has_effect INTEGER NOT NULL,
    replayed INTEGER NOT NULL,
    start_ms REAL NOT NULL, -- since the run began
    wait_ms REAL NOT NULL, -- in our queue, or for a person
    ms REAL,
    usage TEXT, -- JSON
    source TEXT, -- a tool's text, or a reader's input
    error TEXT,
    arguments TEXT NOT NULL, -- JSON, as the caller wrote it
    form TEXT, -- how to read `result`
    result TEXT, -- NULL when the source says it all
    judged TEXT, -- JSON: a reader's answer before reviews
    UNIQUE (run, id)
) STRICT;

CREATE TABLE sources (
    id TEXT PRIMARY KEY,
    origins TEXT NOT NULL, -- JSON
    text TEXT NOT NULL
) STRICT;

-- Each tool's latest result, whose shape stands in for a missing output schema.
CREATE TABLE last_results (
    tool TEXT PRIMARY KEY,
    source TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE readings (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL,
    run TEXT NOT NULL,
    call INTEGER NOT NULL,
    source TEXT NOT NULL,
    kind TEXT NOT NULL, -- extractor or classifier
    reader TEXT NOT NULL,
    label TEXT,
    locale TEXT,
    reference_date TEXT, -- JSON
    truncated INTEGER NOT NULL,
    error TEXT, -- why a file gave no text; its fields are then for entry by hand
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX readings_by_run ON readings (run, call);

-- An extractor's field, or a classifier's answer.
CREATE TABLE fields (
    id TEXT PRIMARY KEY,
    reading TEXT NOT NULL,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    review_key TEXT NOT NULL, -- the same for the same question about the same source
    queued INTEGER NOT NULL, -- wants a review, until its key has one
    status TEXT NOT NULL,
    confidence REAL,
    spec TEXT NOT NULL, -- JSON: FieldSpec or Question
    judged TEXT NOT NULL -- JSON: JudgedField or Answer
) STRICT;
CREATE INDEX fields_by_reading ON fields (reading);

-- Append-only. The newest row of a key is its state.
CREATE TABLE reviews (
    id INTEGER PRIMARY KEY,
    review_key TEXT NOT NULL,
    source TEXT NOT NULL,
    field TEXT NOT NULL,
    action TEXT NOT NULL,
    value TEXT, -- JSON, `null` for absent. NULL when an undo leaves the key unreviewed
    spans TEXT NOT NULL, -- JSON
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX reviews_by_key ON reviews (review_key, id);
CREATE INDEX reviews_by_source ON reviews (source);

CREATE TABLE scripts (
    name TEXT PRIMARY KEY,
    code TEXT NOT NULL,
    updated_at INTEGER NOT NULL
) STRICT;

-- What scripts passed to `store`. Old values stay, for replays.
CREATE TABLE store_values (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    scope TEXT NOT NULL, -- a session's id, or `script:NAME`
    run TEXT NOT NULL,
    root TEXT NOT NULL,
    position INTEGER NOT NULL, -- the root's place in time
    message TEXT, -- seen only on branches through this message
    current INTEGER NOT NULL, -- 0 once a replay has replaced it
    key TEXT NOT NULL,
    origins TEXT NOT NULL, -- JSON
    value TEXT -- JSON; NULL deletes the key
) STRICT;
CREATE INDEX store_values_by_scope ON store_values (scope, position);

CREATE TRIGGER session_deleted AFTER DELETE ON sessions BEGIN
    DELETE FROM runs WHERE session = old.id;
    DELETE FROM session_origins WHERE session = old.id;
    DELETE FROM store_values WHERE scope = old.id;
END;
CREATE TRIGGER run_deleted AFTER DELETE ON runs BEGIN
    DELETE FROM calls WHERE run = old.id;
    DELETE FROM readings WHERE run = old.id;
END;
CREATE TRIGGER reading_deleted AFTER DELETE ON readings BEGIN
    DELETE FROM fields WHERE reading = old.id;
END;
