-- Format 2: a source may come from a file, whose bytes are kept and are what its reviews belong to.

CREATE TABLE files (
    id TEXT PRIMARY KEY, -- the hash of its bytes
    bytes BLOB NOT NULL
) STRICT;

-- Apart from `sources`, where a column after a long text could be reached only by reading through it.
CREATE TABLE source_files (
    source TEXT PRIMARY KEY,
    file TEXT NOT NULL, -- not in `files` where the source's text is all of it, or where it could not be read
    name TEXT NOT NULL,
    is_read INTEGER NOT NULL, -- 0: the source only brings the file
    gaps TEXT NOT NULL, -- JSON
    layout TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX source_files_by_file ON source_files (file);

CREATE TRIGGER source_deleted AFTER DELETE ON sources BEGIN
    DELETE FROM source_files WHERE source = old.id;
END;
CREATE TRIGGER source_file_deleted AFTER DELETE ON source_files BEGIN
    DELETE FROM files WHERE id = old.file AND NOT EXISTS (SELECT 1 FROM source_files WHERE file = old.file);
END;

-- What review keys are made from: a file's id, or else the source's. Sources of one file share it.
ALTER TABLE readings ADD COLUMN document TEXT NOT NULL DEFAULT '';
UPDATE readings SET document = source;
CREATE INDEX readings_by_document ON readings (document);

ALTER TABLE reviews ADD COLUMN document TEXT NOT NULL DEFAULT '';
UPDATE reviews SET document = source;
DROP INDEX reviews_by_source;
CREATE INDEX reviews_by_document ON reviews (document);

-- Format 1 knew a reviewed file only by its text, which is now read otherwise. These are the places where it was read.
-- The file that is found there unchanged goes on as that document.
CREATE TABLE former_files (
    document TEXT NOT NULL, -- the source in format 1
    path TEXT NOT NULL,
    read_at INTEGER NOT NULL,
    file TEXT UNIQUE -- once it is found
) STRICT;

-- In a batch, a source's origin is its file. Where files had equal text, the reviewed reading's label says which is meant.
WITH reviewed (source, name) AS (
    SELECT DISTINCT reviews.source, replace(label, rtrim(label, replace(replace(label, '/', ''), '\', '')), '')
    FROM reviews LEFT JOIN fields ON fields.id = reviews.field LEFT JOIN readings ON readings.id = fields.reading
)
INSERT INTO former_files (document, path, read_at)
SELECT DISTINCT sources.id, origin.value ->> 'name', (SELECT max(created_at) FROM readings WHERE document = sources.id)
FROM reviewed JOIN sources ON sources.id = reviewed.source, json_each(sources.origins) AS origin
WHERE origin.value ->> 'type' = 'path' AND EXISTS (SELECT 1 FROM readings WHERE document = sources.id)
    AND (json_array_length(sources.origins) = 1 OR reviewed.name IS NULL OR instr(origin.value ->> 'name', reviewed.name));

-- In a script, the `read` call names it.
INSERT INTO former_files (document, path, read_at)
SELECT calls.source,
    iif(arguments ->> 'path' GLOB '/*' OR arguments ->> 'path' GLOB '?:*', '', (setup ->> 'workspace') || '/')
        || (arguments ->> 'path') AS path,
    max(started_at + CAST(start_ms + wait_ms + ifnull(calls.ms, 0) AS INTEGER))
FROM calls JOIN runs ON runs.id = calls.run
WHERE calls.name = 'read' AND NOT replayed AND calls.source IN (SELECT source FROM reviews)
    AND json_valid(arguments) AND path IS NOT NULL
GROUP BY calls.source, path;
