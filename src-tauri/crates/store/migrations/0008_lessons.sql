-- What reviews have taught. Triggers note the work that a review causes, so that it survives a crash and is done by
-- whichever process comes next.

-- One for each standing review that a person inspected. The last four columns are NULL until it has been studied.
CREATE TABLE lessons (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    review INTEGER NOT NULL UNIQUE,
    review_key TEXT NOT NULL UNIQUE,
    field TEXT NOT NULL,
    source TEXT NOT NULL,
    name TEXT NOT NULL,
    topic TEXT, -- the same for the same field of any document
    fingerprint BLOB,
    new_label TEXT, -- as in `showing`
    showing TEXT -- JSON
) STRICT;
CREATE INDEX lessons_unstudied ON lessons (source) WHERE topic IS NULL;
CREATE INDEX lessons_with_labels ON lessons (id) WHERE new_label IS NOT NULL;
CREATE INDEX lessons_by_source ON lessons (source);

INSERT INTO lessons (review, review_key, field, source, name)
SELECT id, review_key, field, source, name FROM reviews
WHERE id IN (SELECT max(id) FROM reviews GROUP BY review_key) AND value IS NOT NULL AND kind = 'extractor' AND manner != 'bulk'
ORDER BY id;

CREATE TRIGGER review_teaches AFTER INSERT ON reviews BEGIN
    DELETE FROM lessons WHERE review_key = new.review_key;
    INSERT INTO lessons (review, review_key, field, source, name)
    SELECT new.id, new.review_key, new.field, new.source, new.name
    WHERE new.value IS NOT NULL AND new.kind = 'extractor' AND new.manner != 'bulk';
END;
CREATE TRIGGER review_unteaches AFTER DELETE ON reviews BEGIN
    DELETE FROM lessons WHERE review = old.id;
END;

-- Lessons that came or went, until the fields of their layouts have been read again.
CREATE TABLE lesson_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    lesson INTEGER NOT NULL,
    name TEXT NOT NULL,
    fingerprint BLOB NOT NULL,
    is_new INTEGER NOT NULL,
    is_contrary INTEGER NOT NULL -- it may speak against values that were learned before
) STRICT;
CREATE TRIGGER lesson_studied AFTER UPDATE OF topic ON lessons BEGIN
    INSERT INTO lesson_changes (lesson, name, fingerprint, is_new, is_contrary)
    VALUES (new.id, new.name, new.fingerprint, 1, new.showing ->> 'refused' IS NOT NULL);
END;
CREATE TRIGGER lesson_deleted AFTER DELETE ON lessons WHEN old.topic IS NOT NULL BEGIN
    INSERT INTO lesson_changes (lesson, name, fingerprint, is_new, is_contrary)
    VALUES (old.id, old.name, old.fingerprint, 0, 1);
END;

-- The readings that had a field in doubt or a learned one. The last two columns are NULL until it has been sorted.
CREATE TABLE reading_layouts (
    reading TEXT PRIMARY KEY,
    is_first INTEGER, -- no earlier one has its layout
    fingerprint BLOB
) STRICT;
CREATE INDEX reading_layouts_by_turn ON reading_layouts (is_first, reading);
INSERT INTO reading_layouts (reading) SELECT DISTINCT reading FROM fields WHERE doubt IS NOT NULL AND doubt != 'requested';

CREATE TRIGGER field_may_be_read_again AFTER INSERT ON fields
WHEN new.doubt IS NOT NULL OR instr(new.judged, '"learned":{') BEGIN
    INSERT OR IGNORE INTO reading_layouts (reading) VALUES (new.reading);
END;

-- The fields whose rows were changed by reading them again.
CREATE TABLE rereadings (
    field TEXT PRIMARY KEY,
    original TEXT NOT NULL, -- JSON: its first `judged`
    settled_by INTEGER -- the lesson that took it out of the queue
) STRICT;
CREATE INDEX rereadings_by_lesson ON rereadings (settled_by);

-- The doubts that a person took out of the queue with no review.
CREATE TABLE withdrawals (
    field TEXT PRIMARY KEY,
    doubt TEXT NOT NULL
) STRICT;

CREATE TRIGGER reading_layout_deleted AFTER DELETE ON readings BEGIN
    DELETE FROM reading_layouts WHERE reading = old.id;
END;
CREATE TRIGGER field_history_deleted AFTER DELETE ON fields BEGIN
    DELETE FROM rereadings WHERE field = old.id;
    DELETE FROM withdrawals WHERE field = old.id;
END;

-- The open fields of format 1, until they have been given the keys that a new reading of them gets.
CREATE TABLE former_fields (field TEXT PRIMARY KEY) STRICT;
INSERT INTO former_fields
SELECT fields.id FROM fields JOIN readings ON readings.id = reading
WHERE doubt IS NOT NULL AND kind = 'extractor' AND review_key NOT IN (SELECT review_key FROM reviews);

-- Their files are known again as the reviewed ones are, where a text came from just one.
INSERT INTO former_files (document, path, read_at)
SELECT sources.id, origins ->> '$[0].name' AS path, max(created_at)
FROM sources JOIN readings ON readings.document = sources.id
WHERE sources.id IN (SELECT source FROM former_fields JOIN fields ON fields.id = field JOIN readings ON readings.id = reading)
    AND sources.id NOT IN (SELECT document FROM former_files UNION SELECT source FROM source_files)
    AND json_array_length(origins) = 1 AND origins ->> '$[0].type' = 'path' AND path NOT LIKE '%.jsonl'
GROUP BY sources.id;
