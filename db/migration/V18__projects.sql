alter table flows
    add column project text,
    -- The version that served until the flow was retired. Meanwhile `version` is null.
    add column retired_version integer;

-- What each apply of a project listed, so that the project can go back to it.
create table project_applies (
    project    text        not null,
    number     integer     not null,
    applied_by text        not null,
    applied_at timestamptz not null default now(),
    -- The earlier apply that this one went back to.
    restores   integer,
    listing    json        not null,
    changes    json        not null,
    primary key (project, number)
);
