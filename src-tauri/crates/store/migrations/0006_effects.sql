-- What must be known after a crash, and a bound on old `store` values.

-- The call left our queue, so its tool or reader may have had it.
ALTER TABLE calls ADD COLUMN sent INTEGER NOT NULL DEFAULT 0;
UPDATE calls SET sent = 1 WHERE has_effect AND NOT replayed
    AND (status IN ('running', 'ok', 'error') OR error LIKE '%may have taken effect.');

-- The times that a run and its replays read, in the order of the rows. They follow any in the run's `setup`.
CREATE TABLE clock_readings (
    root TEXT NOT NULL,
    readings TEXT NOT NULL -- JSON: each time, with how often in a row it was read
) STRICT;
CREATE INDEX clock_readings_by_root ON clock_readings (root);

CREATE TRIGGER run_clock_deleted AFTER DELETE ON runs BEGIN
    DELETE FROM clock_readings WHERE root = old.id;
END;

-- A session has rows here while a turn goes on, and after a crash. Together they hold the reply's words so far.
CREATE TABLE open_turns (
    session TEXT NOT NULL,
    words TEXT NOT NULL
) STRICT;

CREATE TRIGGER session_turn_deleted AFTER DELETE ON sessions BEGIN
    DELETE FROM open_turns WHERE session = old.id;
END;

-- The table's sequence number is the version of all stores. `retired_by` is the first in which a row is not current.
ALTER TABLE store_values ADD COLUMN retired_by INTEGER;
-- The value was old, and gave way to newer ones.
ALTER TABLE store_values ADD COLUMN dropped INTEGER NOT NULL DEFAULT 0;
CREATE INDEX store_values_by_key ON store_values (scope, key, position);
