alter table runs
    add column rehearsal boolean not null default false,
    -- The start of its params, for lists. It is emptied with the run's log.
    add column input     text;

-- A summary ends with these two keys, so a result that has the same words doesn't match.
update runs set rehearsal = true
where encode(substring(summary from greatest(octet_length(summary) - 60, 1)), 'escape') ~ '"rehearsal":true,"changes":(null|"[a-z]+")}$';

-- What admins have been told of budgets. The server that inserts a row sends the notification.
create table budget_notices (
    month   date    not null,
    -- The id of a user or a flow.
    subject uuid    not null,
    -- In words, so that a budget that is changed counts as a new one.
    budget  text    not null,
    percent integer not null,
    primary key (month, subject, budget, percent)
);
