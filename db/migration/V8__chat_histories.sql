-- Each version of a message that a turn of a chat has been given, once. The turns' journals refer to these.
create table history_messages (
    conversation uuid    not null,
    position     integer not null,
    digest       uuid    not null,
    message      bytea   not null,
    primary key (conversation, position)
);

-- A run's history is the messages of its ranges, in the order of `part`. A message goes when the last range that has it does.
create table history_ranges (
    run_id       uuid    not null,
    part         integer not null,
    conversation uuid    not null,
    first        integer not null,
    last         integer not null,
    primary key (run_id, part)
);
create index history_ranges_by_end on history_ranges (conversation, last, first);

-- A piece of a file can then be read without unpacking all that comes before it.
alter table files alter column content set storage external;
