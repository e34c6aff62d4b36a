-- The releases whose changes the admins have yet to be told of. A new installation has nothing to be told.
create table upgrade_notices (
    release text primary key
);
insert into upgrade_notices select '0.2.0' where exists (select from flows);
