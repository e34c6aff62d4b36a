-- Documents are `json` or `bytea`, never `jsonb`, which reorders keys and refuses \u0000.

create table users (
    id            uuid primary key,
    name          text        not null,
    roles         text[]      not null,
    attributes    json        not null,
    service       boolean     not null,
    password_hash text,
    created_at    timestamptz not null default now()
);
create unique index users_name on users (lower(name));

insert into users (id, name, roles, attributes, service) values (gen_random_uuid(), 'admin', '{admin}', '{}', false);

create table api_keys (
    id         uuid primary key,
    user_id    uuid        not null references users on delete cascade,
    hash       text        not null unique,
    ending     text        not null,
    created_at timestamptz not null default now()
);

create table secrets (
    name       text primary key,
    sealed     bytea       not null,
    hosts      text[]      not null,
    -- The roles and users who may use it in their flows.
    shared_with text[]     not null,
    updated_at timestamptz not null default now()
);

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
    creator    uuid not null references users
);

-- The bytes of files. One that no object has yet was made by a run that has not persisted it.
create table files (
    id         uuid primary key,
    class_id   text references classes on delete cascade,
    object_id  uuid unique,
    content    bytea       not null,
    created_at timestamptz not null default now()
);

create table flows (
    id         uuid primary key,
    name       text        not null,
    creator    uuid        not null references users,
    -- As published or, until then, as drafted.
    editors    text[]      not null,
    viewers    text[]      not null,
    draft      json        not null,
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
    status              text        not null,
    termination_reasons text[]      not null,
    -- The tools that it called, and each model's usage by its name. Both are null where no model replied.
    tools               text[],
    usage               jsonb,
    -- The server that is running it: the key of an advisory lock that the server holds while it lives.
    owner               bigint,
    cancel_requested    boolean     not null default false,
    summary             bytea       not null
);
-- Run ids sort by time, so each of these also gives the newest first.
create index runs_by_flow on runs (flow_id, id);
create index runs_by_user on runs (user_id, id);
create index runs_by_parent on runs (parent, id) where parent is not null;
create index runs_unsuccessful on runs (status, id) where status <> 'succeeded';

-- One row per commit: the entries from `seq` on, as JSON.
create table journal (
    run_id  uuid    not null,
    seq     integer not null,
    entries bytea   not null,
    primary key (run_id, seq)
);
