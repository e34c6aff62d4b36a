-- What flows and models read as $env.NAME.
create table env_values (
    name       text primary key,
    value      json        not null,
    updated_at timestamptz not null default now()
);

alter table installation
    add column name            text,
    add column colour          text,
    add column automations_off boolean not null default false,
    add column mail_off        boolean not null default false;
