-- What a flow, a class or a property was called before, so that a rename can travel to another installation.
create table former_names (
    id          bigint generated always as identity primary key,
    flow_id     uuid references flows on delete cascade,
    class_id    text references classes on delete cascade,
    -- For a property of that class: its id now, and the one that it had under that name. A new type gives it a new id.
    property_id text,
    former_id   text,
    name        text not null
);

-- The project that created the model, for as long as nothing else has changed it.
alter table models add column project text;
