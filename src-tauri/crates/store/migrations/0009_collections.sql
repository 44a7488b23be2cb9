-- Collections: tables that grow. Each has a session of its own, with the same id, which holds the runs that update it.

CREATE TABLE collections (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    definition TEXT NOT NULL, -- JSON
    checked_at INTEGER, -- when an update last ended
    problem TEXT -- why that one fell short
) STRICT;

CREATE TABLE collection_rows (
    id INTEGER PRIMARY KEY,
    collection TEXT NOT NULL,
    label TEXT NOT NULL,
    sort_key TEXT NOT NULL,
    source TEXT NOT NULL,
    content TEXT NOT NULL, -- the hash of the file's bytes, or else of the text
    error TEXT, -- why it gave no text
    from_folder INTEGER NOT NULL, -- 0: a script added it
    removed INTEGER NOT NULL DEFAULT 0, -- its file has left the folder
    position INTEGER NOT NULL -- the place in time of the run that wrote it
) STRICT;
CREATE UNIQUE INDEX collection_rows_by_label ON collection_rows (collection, label) WHERE NOT removed;
CREATE INDEX collection_rows_in_order ON collection_rows (collection, sort_key);

-- A row's cells may come from several readings, as when a field was added later.
CREATE TABLE collection_cells (
    row INTEGER NOT NULL,
    name TEXT NOT NULL,
    field TEXT NOT NULL,
    PRIMARY KEY (row, name)
) STRICT, WITHOUT ROWID;
CREATE INDEX collection_cells_by_field ON collection_cells (field);

-- The files whose rows are known to be current. Without its entry, a file is only hashed again.
CREATE TABLE collection_files (
    collection TEXT NOT NULL,
    path TEXT NOT NULL,
    stamp TEXT NOT NULL, -- its size and times
    labels TEXT NOT NULL, -- JSON: the rows that it gives
    PRIMARY KEY (collection, path)
) STRICT, WITHOUT ROWID;

-- What Readback has exported, so that it is not read back as a document.
CREATE TABLE exports (
    content TEXT NOT NULL, -- the hash of its bytes
    bytes INTEGER NOT NULL,
    path TEXT UNIQUE -- NULL: it went to standard output
) STRICT;
CREATE UNIQUE INDEX exports_printed ON exports (content) WHERE path IS NULL;

CREATE TRIGGER collection_deleted AFTER DELETE ON sessions BEGIN
    DELETE FROM collection_cells WHERE row IN (SELECT id FROM collection_rows WHERE collection = old.id);
    DELETE FROM collection_rows WHERE collection = old.id;
    DELETE FROM collection_files WHERE collection = old.id;
    DELETE FROM collections WHERE id = old.id;
END;

-- A field that leaves the table leaves the queue. It stays in the record, for replays and scores.
CREATE TRIGGER collection_row_replaced AFTER UPDATE OF source ON collection_rows WHEN new.source != old.source BEGIN
    UPDATE fields SET doubt = NULL WHERE id IN (SELECT field FROM collection_cells WHERE row = old.id);
    DELETE FROM collection_cells WHERE row = old.id;
END;
-- A script's reading of a source that is still in the table stays open in that script's run.
CREATE TRIGGER collection_cell_deleted AFTER DELETE ON collection_cells BEGIN
    UPDATE fields SET doubt = NULL WHERE id = old.field AND doubt IS NOT NULL
        AND (SELECT session FROM readings WHERE id = fields.reading) IN (SELECT id FROM collections);
END;

-- Each saved set becomes a collection with no folder yet.
INSERT INTO collections (id, name, definition)
SELECT 'set' || lower(hex(randomblob(7))), name, json_object('task', json(task)) FROM field_sets;
INSERT INTO sessions (id, title, created_at, updated_at)
SELECT id, name, unixepoch() * 1000, unixepoch() * 1000 FROM collections;
DROP TABLE field_sets;
