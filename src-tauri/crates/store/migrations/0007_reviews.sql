-- A review says what it answers and how it was made, and a field's row holds its guess and its doubt as they were judged.

DROP VIEW reviewed_fields;
DROP INDEX fields_queued;

ALTER TABLE fields RENAME COLUMN doubt TO derived_doubt;
ALTER TABLE fields ADD COLUMN doubt TEXT; -- why it wants a review, until its key has one
ALTER TABLE fields ADD COLUMN guess TEXT NOT NULL DEFAULT 'null'; -- JSON
UPDATE fields SET doubt = derived_doubt,
    guess = coalesce(judged -> 'guess', judged -> 'choice', CAST(round(judged ->> 'score') AS INTEGER),
        CASE judged ->> 'probability' >= 0.5 WHEN 1 THEN 'true' WHEN 0 THEN 'false' END, 'null');
ALTER TABLE fields DROP COLUMN derived_doubt;
ALTER TABLE fields DROP COLUMN queued;
CREATE INDEX fields_in_doubt ON fields (review_key, doubt) WHERE doubt IS NOT NULL;

-- Each field with the verdict that stands on it: JSON, or NULL while it is unreviewed.
CREATE VIEW reviewed_fields AS SELECT rowid AS place, *,
    (SELECT value FROM reviews WHERE review_key = fields.review_key ORDER BY id DESC LIMIT 1) AS verdict
FROM fields;

-- What a review of each field answers. A question about images is known by its key alone, which covers them.
CREATE VIEW review_subjects AS
SELECT fields.id AS field, review_key, readings.source, document, kind, fields.name, judged ->> 'referenceDate' AS day,
    iif(kind = 'classifier' AND (SELECT arguments -> 'images' FROM calls WHERE run = readings.run AND id = call) IS NOT NULL,
        NULL, spec) AS spec
FROM fields JOIN readings ON readings.id = reading;

ALTER TABLE reviews ADD COLUMN manner TEXT NOT NULL DEFAULT 'single'; -- single, document or bulk
ALTER TABLE reviews ADD COLUMN kind TEXT; -- these four are as in `review_subjects`, and outlive the field's row
ALTER TABLE reviews ADD COLUMN name TEXT;
ALTER TABLE reviews ADD COLUMN spec TEXT;
ALTER TABLE reviews ADD COLUMN day TEXT;

UPDATE reviews SET kind = subject.kind, name = subject.name, spec = subject.spec, day = subject.day
FROM (SELECT * FROM review_subjects GROUP BY review_key) AS subject WHERE subject.review_key = reviews.review_key;

-- Guesses that were accepted together were written in the same millisecond.
UPDATE reviews SET manner = together.manner
FROM (SELECT created_at, iif(count(DISTINCT document) > 1, 'bulk', 'document') AS manner
      FROM reviews WHERE action = 'accept' GROUP BY created_at HAVING count(*) > 1) AS together
WHERE action = 'accept' AND reviews.created_at = together.created_at;
