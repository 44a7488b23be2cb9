-- What a person had changed in a table as of one review. That review's `value` is NULL while the table is still open.
CREATE TABLE table_edits (
    review INTEGER PRIMARY KEY,
    edits TEXT NOT NULL -- JSON
) STRICT;

CREATE TRIGGER review_table_edits_deleted AFTER DELETE ON reviews BEGIN
    DELETE FROM table_edits WHERE review = old.id;
END;
