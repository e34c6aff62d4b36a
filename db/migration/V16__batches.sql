-- An action, rehearsed once for each row of a sheet or a class. Like a run, it outlives its flow, so that it can still be undone.
create table batches (
    id             uuid primary key,
    flow_id        uuid        not null,
    user_id        uuid        not null,
    definition     json        not null,
    -- As it was when the batch began, if it runs the draft.
    draft          json,
    -- Until every row's rehearsal has ended, and every run that those have started.
    rehearsing     boolean     not null default true,
    cancelled      boolean     not null default false,
    -- While a commit or an undo is under way: which, whose, and of how many rows.
    applying       text,
    applying_user  uuid,
    applying_rows  integer     not null default 0,
    -- Why it stopped by itself.
    stopped        text,
    -- What the rehearsals used that have since been made again.
    earlier_usage  json,
    -- The server that works on it, as for a run.
    owner          bigint,
    -- It is kept as long as a run that ended then.
    last_active_at timestamptz not null
);
create index batches_by_user on batches (user_id, id);
create index batches_under_way on batches (id) where rehearsing or applying is not null;

create table batch_rows (
    batch_id      uuid    not null references batches on delete cascade,
    number        integer not null,
    -- Its cells, and what the action gets of them. Null once its run has been erased.
    input         json,
    status        text    not null default 'pending',
    run_id        uuid unique,
    changes       integer not null default 0,
    held_back     integer not null default 0,
    started_runs  integer not null default 0,
    -- Set while runs that its ended rehearsal started are under way: when they were last looked at.
    followed_at   timestamptz,
    -- With that of the runs that it started.
    input_tokens  bigint  not null default 0,
    output_tokens bigint  not null default 0,
    cost          numeric not null default 0,
    error         text,
    conflict      text,
    ticked        boolean not null default false,
    -- Whether the commit or undo that is under way has yet to come to it.
    to_apply      boolean not null default false,
    committed_at  timestamptz,
    primary key (batch_id, number)
);
create index batch_rows_by_status on batch_rows (batch_id, status, number);
create index batch_rows_to_follow on batch_rows (batch_id, followed_at) where followed_at is not null;
create index batch_rows_to_commit on batch_rows (batch_id, number) where to_apply;
create index batch_rows_to_undo on batch_rows (batch_id, committed_at) where to_apply;
