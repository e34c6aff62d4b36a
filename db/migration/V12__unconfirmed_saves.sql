-- A transaction in a connected database that is about to be committed, until its run's journal says what came of it.
create table unconfirmed_saves (
    run_id   uuid        not null,
    -- A step's key, or the word for a commit or an undo.
    step     text        not null,
    database text        not null,
    at       timestamptz not null default now(),
    -- What to ask the database.
    receipt  json        not null,
    -- What goes into the journal if it was committed, as JSON.
    content  bytea       not null,
    primary key (run_id, step, database)
);
