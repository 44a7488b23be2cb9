-- Work that need not be done twice: what the models said of a source, and how a file was read.

CREATE TABLE kept_answers (
    id INTEGER PRIMARY KEY, -- the bytes that had been kept by the end of this row, so a range of ids is a size
    source TEXT NOT NULL,
    key INTEGER NOT NULL, -- a hash of all else that the answer depends on
    answer TEXT NOT NULL -- JSON
) STRICT;
CREATE UNIQUE INDEX kept_answers_by_source ON kept_answers (source, key);

CREATE TRIGGER source_answers_deleted AFTER DELETE ON sources BEGIN
    DELETE FROM kept_answers WHERE source = old.id;
END;
CREATE TRIGGER answer_without_source BEFORE INSERT ON kept_answers
WHEN NOT EXISTS (SELECT 1 FROM sources WHERE id = new.source) BEGIN
    SELECT RAISE(IGNORE);
END;

-- The call's reader did no work, as its answers were kept.
ALTER TABLE calls ADD COLUMN kept INTEGER NOT NULL DEFAULT 0;

-- The source that a file gave when it was last parsed, and all that this depended on.
CREATE TABLE parsed_files (
    file TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    terms TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TRIGGER parsed_file_deleted AFTER DELETE ON source_files BEGIN
    DELETE FROM parsed_files WHERE file = old.file AND source = old.source;
END;
