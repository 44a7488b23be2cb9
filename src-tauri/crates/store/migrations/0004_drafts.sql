-- What a person has typed and not yet sent. It is kept here, and not by the page, so that deleting erases it.

CREATE TABLE drafts (
    session TEXT PRIMARY KEY, -- or `new`, for the message that will start one
    draft TEXT NOT NULL -- in the window's own form
) STRICT;

CREATE TRIGGER session_draft_deleted AFTER DELETE ON sessions BEGIN
    DELETE FROM drafts WHERE session = old.id;
END;
