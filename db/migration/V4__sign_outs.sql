-- The sign-ins that their users have ended, for as long as a cookie or a session could still show one.
create table sign_outs (
    user_id uuid        not null references users on delete cascade,
    -- When its cookie expires, in milliseconds since 1970.
    sign_in bigint      not null,
    at      timestamptz not null default now(),
    primary key (user_id, sign_in)
);
