-- Documents are `json` or `bytea`, never `jsonb`, which reorders keys and refuses \u0000.

create table users (
    id            uuid primary key,
    name          text        not null,
    roles         text[]      not null,
    attributes    json        not null,
    service       boolean     not null,
    password_hash text,
    email         text,
    -- For a service account: the roles and users who may name it as a trigger's runAs.
    shared_with   text[]      not null default '{}',
    active        boolean     not null default true,
    -- For someone who signs in by OpenID Connect: the issuer and its subject.
    identity      text unique,
    -- Every sign-in carries it, so a new one ends them all.
    stamp         uuid        not null default gen_random_uuid(),
    created_at    timestamptz not null default now()
);
create unique index users_name on users (lower(name));

insert into users (id, name, roles, attributes, service) values (gen_random_uuid(), 'admin', '{admin}', '{}', false);

create table api_keys (
    id         uuid primary key,
    user_id    uuid        not null references users on delete cascade,
    hash       text        not null unique,
    ending     text        not null,
    name       text        not null,
    expires_at timestamptz,
    created_at timestamptz not null default now()
);

-- MCP servers, and the search provider.
create table connections (
    kind       text not null,
    name       text not null,
    definition json not null,
    primary key (kind, name)
);

create table secrets (
    name        text        not null,
    -- A user, or the nil id for the team.
    owner       uuid        not null,
    sealed      bytea       not null,
    hosts       text[]      not null,
    -- The roles and users who may use it in their flows.
    shared_with text[]      not null,
    updated_at  timestamptz not null default now(),
    primary key (owner, name)
);

-- Names, and never what a run or a conversation held, so that erasing those leaves nothing here.
create table audit (
    id        uuid primary key,
    at        timestamptz not null,
    user_name text        not null,
    action    text        not null,
    subject   text        not null,
    detail    text        not null
);
create index audit_by_action on audit (action, id);

create table models (
    name       text primary key,
    definition json not null
);

-- A class's objects are in the table objects.<id>. `columns` gives each property's column there.
create schema objects;
create table classes (
    id         text primary key,
    definition json not null,
    columns    json not null,
    owners     uuid[] not null
);

create table conversations (
    id           uuid primary key,
    -- A user, or a guest who has no row.
    owner        uuid        not null,
    realm        text        not null,
    -- Set for an anonymous visitor.
    key_hash     text unique,
    title        text        not null,
    updated_at   timestamptz not null,
    awaits_a_run boolean     not null,
    -- All of it. The columns above follow from this, and are there to be searched.
    state        json        not null
);
create index conversations_by_owner on conversations (owner, updated_at);
create index conversations_of_visitors on conversations (updated_at) where key_hash is not null;
create index conversations_awaiting on conversations (id) where awaits_a_run;

-- The built-in class $Message, with its columns as those of any class are.
create table messages (
    id           uuid primary key,
    "createdAt"  timestamptz not null,
    "updatedAt"  timestamptz not null,
    "createdBy"  text        not null,
    "updatedBy"  text        not null,
    role         text,
    content      text,
    trace        text,
    attachments  text,
    conversation text,
    -- No property: on a turn's last reply, what its run used.
    usage        json
);
create index messages_by_conversation on messages (conversation, "createdAt");
create index messages_by_owner on messages ("createdBy", "createdAt", id);

create table shares (
    conversation_id uuid primary key references conversations on delete cascade,
    token           text not null unique,
    snapshot        json not null
);

-- The bytes of files. One that no object or conversation has was made by a run that has not persisted it.
create table files (
    id         uuid primary key,
    class_id   text references classes on delete cascade,
    object_id  uuid unique,
    -- Until then, the run that has it.
    run_id     uuid,
    -- For that run's undo, or a rehearsal's commit.
    kept       boolean     not null default false,
    conversation_id uuid references conversations on delete cascade,
    content    bytea       not null,
    -- Whether it has been cut into passages, or has been found to have none and why.
    indexed    boolean     not null default false,
    trouble    text,
    created_at timestamptz not null default now()
);
create index files_to_index on files (class_id) where object_id is not null and not indexed;
create index files_unsaved on files (created_at) where object_id is null and conversation_id is null;
create index files_kept on files (run_id) where kept;
create index files_by_conversation on files (conversation_id) where conversation_id is not null;

-- A file's bytes never change, so its passages stay right through a replacement and its undo.
create table passages (
    id          bigint generated always as identity primary key,
    file_id     uuid        not null references files on delete cascade,
    class_id    text        not null,
    page        integer     not null,
    heading     text        not null,
    text        text        not null,
    words       tsvector    not null,
    -- The model that made the vector, or nothing.
    embedded_by text        not null default '',
    embedding   bytea,
    signs       varbit,
    -- Putting it off keeps other servers from embedding it too, and brings it back if this one fails.
    embed_at    timestamptz not null default now()
);
create index passages_by_file on passages (file_id, page);
create index passages_by_model on passages (class_id, embedded_by);
create index passages_by_word on passages using gin (words);

-- The built-in classes $Memory, $Skill and $SkillText.
create table memories (
    id          uuid primary key,
    "createdAt" timestamptz not null,
    "updatedAt" timestamptz not null,
    "createdBy" text        not null,
    "updatedBy" text        not null,
    namespace   text        not null,
    owner       text        not null,
    account     text        not null,
    key         text        not null,
    value       text        not null,
    expires     timestamptz
);
create index memories_by_namespace on memories (owner, namespace, "updatedAt");
create index memories_expiring on memories (expires) where expires is not null;

create table memory_versions (
    id         uuid primary key,
    memory_id  uuid        not null references memories on delete cascade,
    -- Null once it has been redacted.
    value      text,
    written_by text        not null,
    written_at timestamptz not null,
    run_id     uuid
);
create index memory_versions_by_memory on memory_versions (memory_id, id);

-- When a value of an entry was last redacted. This outlives the entry, as the journals that hold the value do.
create table memory_redactions (
    memory_id   uuid primary key,
    redacted_at timestamptz not null
);

create table skills (
    id          uuid primary key,
    "createdAt" timestamptz not null,
    "updatedAt" timestamptz not null,
    "createdBy" text        not null,
    "updatedBy" text        not null,
    name        text        not null,
    description text        not null,
    open        boolean     not null,
    files       text[]      not null,
    frontmatter text
);

create table skill_texts (
    id          uuid primary key,
    "createdAt" timestamptz not null,
    "updatedAt" timestamptz not null,
    "createdBy" text        not null,
    "updatedBy" text        not null,
    skill       text        not null,
    path        text        not null,
    text        text        not null
);
create index skill_texts_by_skill on skill_texts (skill);

create table flows (
    id         uuid primary key,
    name       text        not null,
    owners     uuid[]      not null,
    -- As published or, until then, as drafted.
    editors    text[]      not null,
    viewers    text[]      not null,
    draft      json        not null,
    drafted_by uuid        not null,
    -- Counts saves of the draft, so that a second editor gets a conflict rather than overwrite the first.
    revision   integer     not null,
    -- The version that serves, if there is one.
    version    integer,
    updated_at timestamptz not null default now(),
    unique (name) deferrable initially deferred
);

create table flow_versions (
    flow_id      uuid        not null references flows on delete cascade,
    version      integer     not null,
    definition   json        not null,
    published_by text        not null,
    published_at timestamptz not null default now(),
    primary key (flow_id, version)
);

-- The models, classes and flow versions as they stood after each change. A run names the one that it started with.
create table libraries (
    revision bigint generated always as identity primary key,
    contents json not null
);

-- What lists show of a run. It follows from the journal, and is written in the same statement.
create table runs (
    id                  uuid primary key,
    flow_id             uuid        not null,
    action              text        not null,
    user_id             uuid        not null,
    parent              uuid,
    automation          uuid,
    -- A user's own chat, which its flow's editors don't see.
    private             boolean     not null,
    conversation        uuid,
    status              text        not null,
    termination_reasons text[]      not null,
    -- The tools that it called, and each model's usage by its name. Both are null where no model replied.
    tools               text[],
    usage               jsonb,
    -- What rules have tagged its calls with.
    tags                text[],
    -- While it is running, its server: the key of an advisory lock that the server holds while it lives.
    owner               bigint,
    cancel_requested    boolean     not null default false,
    -- Its content goes as soon as it has ended.
    erase_requested     boolean     not null default false,
    ended_at            timestamptz,
    -- What a respond node answered, for a caller who repeats an idempotency key.
    response            bytea,
    summary             bytea       not null
);
-- Run ids sort by time, so each of these also gives the newest first.
create index runs_by_flow on runs (flow_id, id);
create index runs_by_user on runs (user_id, id);
create index runs_by_parent on runs (parent, id) where parent is not null;
create index runs_by_automation on runs (automation, id) where automation is not null;
create index runs_by_conversation on runs (conversation) where conversation is not null;
create index runs_to_erase on runs (id) where erase_requested;
create index runs_unsuccessful on runs (status, id) where status <> 'succeeded';
create index runs_owned on runs (owner) where owner is not null;
create index runs_under_way on runs (automation, status) where ended_at is null;

-- One row per commit: the entries from `seq` on, as JSON.
create table journal (
    run_id  uuid    not null,
    seq     integer not null,
    entries bytea   not null,
    -- The objects that they changed, for finding the runs that changed one.
    objects uuid[],
    primary key (run_id, seq)
);
create index journal_by_object on journal using gin (objects) where objects is not null;

-- The runs that agents have delegated tasks to.
create table workers (
    run_id       uuid primary key references runs on delete cascade deferrable initially deferred,
    team         uuid    not null,
    position     integer not null,
    -- Its parent doesn't wait for it, so what it uses is not in the parent's journal.
    background   boolean not null,
    -- The chat that lists it. Only then is the start of its task here.
    conversation uuid,
    agent        text    not null,
    task         text    not null,
    notes        text[]  not null,
    -- Null until it has ended.
    finding      bytea
);
create index workers_by_team on workers (team);
create index workers_by_conversation on workers (conversation, run_id) where conversation is not null;

-- A run that is kept as a test, with its own copy of all that a replay needs.
create table flow_tests (
    flow_id   uuid not null references flows on delete cascade,
    name      text not null,
    recording json not null,
    -- The run that it was kept from, unless it came with a bundle.
    run_id    uuid,
    -- The runs, users and conversations whose content it holds. It outlives their logs, and is erased with any of them.
    sources   uuid[] not null,
    primary key (flow_id, name)
);

create table evaluations (
    id         uuid primary key,
    flow_id    uuid        not null references flows on delete cascade,
    user_id    uuid        not null,
    definition json        not null,
    -- As it was when the evaluation began, if a variant runs it.
    draft      json,
    -- One for each case in each variant that has been started.
    attempts   json        not null,
    status     text        not null,
    created_at timestamptz not null
);
create index evaluations_by_flow on evaluations (flow_id, id);
create index evaluations_running on evaluations (id) where status = 'running';

create table idempotency_keys (
    -- Of the key, and of whose it is.
    hash   bytea primary key,
    run_id uuid not null unique references runs on delete cascade deferrable initially deferred
);

-- db-scheduler's table. Each task says when to look at a run that is queued or waiting.
create table tasks (
    task_name            text        not null,
    task_instance        text        not null,
    task_data            bytea,
    execution_time       timestamptz not null,
    picked               boolean     not null,
    picked_by            text,
    last_success         timestamptz,
    last_failure         timestamptz,
    consecutive_failures integer,
    last_heartbeat       timestamptz,
    version              bigint      not null,
    primary key (task_name, task_instance)
);
create index tasks_due on tasks (execution_time);
create index tasks_beating on tasks (last_heartbeat) where last_heartbeat is not null;
create table bulk_tasks (like tasks including all);

-- A published trigger. It keeps its row from one version of its flow to the next.
create table automations (
    id       uuid primary key,
    flow_id  uuid    not null references flows on delete cascade,
    version  integer not null,
    action   text    not null,
    -- Among the action's triggers.
    position integer not null,
    state    text    not null,
    -- In a row, up to the latest run that ended.
    failures integer not null default 0,
    -- A schedule's next tick.
    next_at  timestamptz
);

create table notifications (
    id        uuid primary key,
    user_id   uuid        not null references users on delete cascade,
    at        timestamptz not null,
    title     text        not null,
    text      text        not null,
    -- The screen that it is about.
    link      text        not null,
    read      boolean     not null default false,
    -- When to try its mail. Null once that is sent or given up.
    mail_at   timestamptz
);
create index notifications_by_user on notifications (user_id, id);
create index notifications_to_mail on notifications (mail_at) where mail_at is not null;

create table approvals (
    id           uuid primary key,
    run_id       uuid        not null references runs on delete cascade deferrable initially deferred,
    -- A user, or a guest who has no row.
    caller       uuid        not null,
    conversation uuid,
    -- With none, the caller decides.
    approvers    text[]      not null,
    expires_at   timestamptz not null,
    question     json        not null,
    answer       json,
    -- Whether its run has seen the answer.
    taken        boolean     not null default false
);
create index approvals_by_run on approvals (run_id);
create index approvals_open on approvals (expires_at) where answer is null;

-- The rules that hold for every agent, or for those of one flow.
create table rules (
    id          uuid primary key,
    flow_id     uuid references flows on delete cascade,
    definition  json not null,
    -- Both are set while it is only an agent's proposal.
    proposed_in uuid references runs on delete cascade deferrable initially deferred,
    reason      text
);
create index rules_proposed on rules (proposed_in) where proposed_in is not null;

create table allowances (
    kind       text not null,
    -- A role, or the id of a user or a flow.
    subject    text not null,
    definition json not null,
    primary key (kind, subject)
);

-- What models have used. It outlasts the runs.
create table spending (
    month         date    not null,
    user_id       uuid    not null,
    -- The flow that was started, and those that it called on the way to the agent.
    flows         uuid[]  not null,
    model         text    not null,
    input_tokens  bigint  not null,
    output_tokens bigint  not null,
    cost          numeric not null,
    primary key (month, user_id, flows, model)
);
