-- What one person has put in the place of a step's result, to debug a draft. No version and no export has it.
create table pins (
    flow_id   uuid not null references flows on delete cascade,
    user_id   uuid not null references users on delete cascade,
    action    text not null,
    node      text not null,
    -- A node of another type that takes the id doesn't get the pin.
    node_type text not null,
    pin       json not null,
    -- The run that its values came from. It is erased with that.
    run_id    uuid,
    primary key (flow_id, user_id, action, node)
);
create index pins_by_run on pins (run_id) where run_id is not null;

create index files_unsaved_by_run on files (run_id) where object_id is null and conversation_id is null;

-- A run that continues another takes over that one's key.
alter table idempotency_keys drop constraint idempotency_keys_run_id_key;
create index idempotency_keys_by_run on idempotency_keys (run_id);
