-- A test can have a second recording, which belongs to the flow's draft and takes the other's place when that is published.
alter table flow_tests add column draft boolean not null default false;
alter table flow_tests drop constraint flow_tests_pkey;
alter table flow_tests add primary key (flow_id, name, draft);

-- Drafts with unpublished changes that a bundle has replaced.
create table replaced_drafts (
    flow_id     uuid        not null references flows on delete cascade,
    revision    integer     not null,
    draft       json        not null,
    replaced_by text        not null,
    replaced_at timestamptz not null default now(),
    primary key (flow_id, revision)
);

-- The tools of an MCP server that a flow's agents get where the flow doesn't list any.
create table mcp_tool_lists (
    flow_id  uuid not null references flows on delete cascade,
    -- A connected server's name, or the url that the flow gives.
    server   text not null,
    allowed  json not null,
    -- The others that the server has been seen to have.
    withheld json not null
);
create unique index mcp_tool_lists_by_server on mcp_tool_lists (flow_id, md5(server));
