alter table automations
    -- Names the one poll whose result may be stored. A later poll replaces it.
    add column poll_claim    uuid,
    -- In a row, and why the last one failed.
    add column poll_failures integer not null default 0,
    add column poll_error    text;

-- What a polling trigger remembers between polls. Both are JSON as text, since jsonb refuses some strings.
create table poll_states (
    automation uuid primary key references automations on delete cascade,
    -- What the trigger was watching. The state is given only to a trigger that watches the same.
    source     text not null,
    state      text not null
);
