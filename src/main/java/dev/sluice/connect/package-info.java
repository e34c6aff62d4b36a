/** What admins connect once for all flows: MCP servers with their accounts, and the search provider. */
@NullMarked
package dev.sluice.connect;

import org.jspecify.annotations.NullMarked;
