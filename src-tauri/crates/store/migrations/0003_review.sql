-- The review queue, and field sets saved for reuse.

-- Why a field is in the queue. `queued` is 2 where a spot check drew it.
ALTER TABLE fields ADD COLUMN doubt TEXT AS (CASE
    WHEN NOT queued THEN NULL
    WHEN queued = 2 THEN 'spot_check'
    WHEN status = 'accepted' THEN 'requested'
    WHEN status = 'absent' THEN 'required'
    WHEN status = 'rejected' THEN 'wrong_type'
    ELSE ifnull(judged ->> 'reason', 'low_confidence')
END);
CREATE INDEX fields_queued ON fields (review_key, queued) WHERE queued;

-- Each field with the verdict that stands on it: JSON, or NULL while it is unreviewed.
CREATE VIEW reviewed_fields AS SELECT rowid AS place, *,
    (SELECT value FROM reviews WHERE review_key = fields.review_key ORDER BY id DESC LIMIT 1) AS verdict
FROM fields;

CREATE TABLE field_sets (
    name TEXT PRIMARY KEY,
    task TEXT NOT NULL -- JSON: fields or questions
) STRICT;
