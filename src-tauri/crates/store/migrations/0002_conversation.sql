CREATE TABLE messages (
    id TEXT PRIMARY KEY,
    parent TEXT
) STRICT;
