-- A one-time address that a run has given out.
create table callbacks (
    id         uuid primary key,
    run_id     uuid        not null references runs on delete cascade deferrable initially deferred,
    -- Of the token in its address.
    hash       bytea       not null unique,
    takes_get  boolean     not null,
    expires_at timestamptz not null,
    request    bytea,
    -- Whether its run has come to the wait. Until then a request must not wake the run.
    awaited    boolean     not null default false,
    -- Its run has read the request, or has stopped waiting.
    closed     boolean     not null default false
);
create index on callbacks (run_id);

alter table automations
    -- When a run last failed, to the second, unless one has succeeded since.
    add column failed_at   timestamptz,
    -- A failed run that its owners have yet to hear of.
    add column untold_run  uuid,
    -- Whether the last that its owners heard is that it fails.
    add column alerted     boolean not null default false,
    -- They hear of no further failure before then.
    add column quiet_until timestamptz,
    add column quiet_hours integer not null default 0;
create index automations_to_watch on automations (id) where failed_at is not null or untold_run is not null;

alter table notifications
    -- Shown in the app in place of the text, and never mailed. It may quote a run's data, so it goes with the question.
    add column detail   text,
    add column approval uuid references approvals on delete cascade;
create index on notifications (approval) where approval is not null;

-- What an audit entry quotes of a run. Unlike the entry, it can be erased.
create table audit_quotes (
    audit_id uuid primary key,
    run_id   uuid not null references runs on delete cascade,
    text     text not null
);
create index on audit_quotes (run_id);
