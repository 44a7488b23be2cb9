-- When a saved script runs by itself, and what became of its last turn.

CREATE TABLE schedules (
    script TEXT PRIMARY KEY,
    written TEXT NOT NULL, -- as the person put it
    cron TEXT NOT NULL, -- as it was understood
    inputs TEXT NOT NULL, -- JSON
    workspace TEXT,
    since INTEGER NOT NULL, -- its times up to this one have had their turn
    underway_since INTEGER, -- while a turn goes on, and after a crash
    session TEXT, -- which its runs share
    last_run TEXT,
    problem TEXT -- why the last turn has no run
) STRICT;

CREATE TRIGGER script_schedule_deleted AFTER DELETE ON scripts BEGIN
    DELETE FROM schedules WHERE script = old.name;
END;
