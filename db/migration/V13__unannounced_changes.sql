-- Changes in a connected database that a trigger waits for, from before their commit there until their runs are queued.
create table unannounced_changes (
    save_id  uuid        not null,
    -- A large save has several parts, which are announced in this order.
    part     integer     not null,
    -- Until then it is left to the server that saves.
    due_at   timestamptz not null,
    -- What to ask the database. Null once the save is known to be committed.
    receipt  json,
    database text        not null,
    -- The changes and their cause, as JSON.
    content  bytea       not null,
    primary key (save_id, part)
);
