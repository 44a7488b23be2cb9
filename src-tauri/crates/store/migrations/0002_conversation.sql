-- A session's messages form a tree. `sessions.head` is the leaf of the current branch.

CREATE TABLE messages (
    number INTEGER PRIMARY KEY, -- also its row in `message_search`
    id TEXT NOT NULL UNIQUE,
    session TEXT NOT NULL,
    parent TEXT,
    queued INTEGER NOT NULL, -- typed, and not yet on a branch
    created_at INTEGER NOT NULL,
    keeps INTEGER, -- a summary stands for all before it but this many messages
    usage TEXT, -- JSON
    sources TEXT NOT NULL, -- JSON: the sources that it brought in
    brief TEXT, -- JSON: the body without its heavy parts, where it has any
    body TEXT NOT NULL, -- JSON
    replay TEXT -- JSON: a reply as its provider needs it back
) STRICT;
CREATE INDEX messages_by_parent ON messages (session, parent, queued);

CREATE INDEX sessions_by_time ON sessions (updated_at);

CREATE VIRTUAL TABLE message_search USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2');

CREATE TRIGGER session_messages_deleted AFTER DELETE ON sessions BEGIN
    DELETE FROM message_search WHERE rowid IN (SELECT number FROM messages WHERE session = old.id);
    DELETE FROM messages WHERE session = old.id;
END;

-- Each use of a source by a session.
CREATE VIEW session_sources (session, source) AS
    SELECT runs.session, calls.source FROM runs JOIN calls ON calls.run = runs.id WHERE calls.source IS NOT NULL
    UNION ALL SELECT runs.session, readings.source FROM runs JOIN readings ON readings.run = runs.id
    UNION ALL SELECT session, shown_source FROM runs WHERE shown_source IS NOT NULL
    UNION ALL SELECT session, value FROM messages, json_each(messages.sources);
