-- What the ids of a trigger's guests, its conversations and its idempotency keys follow from. It outlasts the trigger, which
-- may be published again. One without a row has its flow's id and its address.
create table realms (
    flow_id    uuid not null references flows on delete cascade,
    trigger_id text not null,
    realm      text not null unique,
    -- Where it was last published, unless another has been since.
    address    text,
    primary key (flow_id, trigger_id)
);

alter table automations
    -- Runs that were queued before this were held back, and start on the version that is published when they begin.
    add column turned_on_at timestamptz,
    -- Runs that were queued before this are skipped.
    add column skips_until  timestamptz;

-- A hash of what was asked for. Null where the key alone says that two requests are the same.
alter table idempotency_keys add column request bytea;

-- Null for the installation's.
alter table users add column time_zone text;

create table installation (
    only_row  boolean primary key default true check (only_row),
    -- Null until an admin has chosen one.
    time_zone text
);
