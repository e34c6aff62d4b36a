-- One row for each call of an action with oneAtATime that holds its key or waits for it.
create table action_locks (
    id       uuid primary key,
    position bigint generated always as identity,
    -- A hash of the flow and the key.
    key      uuid    not null,
    -- Whom it takes turns with: the key or, inside a call that holds the same key, that call's id.
    queue    uuid    not null,
    granted  boolean not null default false,
    -- The locks that are held around this call, and so can't be given back before it has ended.
    inside   uuid[]  not null,
    run_id   uuid    not null,
    -- Set for an incognito run, which has no row and ends with this server.
    server   bigint
);
create unique index action_locks_held on action_locks (queue) where granted;
create index action_locks_in_order on action_locks (queue, position);
create index action_locks_by_run on action_locks (run_id);
create index action_locks_nested on action_locks using gin (inside) where inside <> '{}';
