/** The server's settings and its database: starting and connecting to it, backups, and notifications between the servers that share it. */
@NullMarked
package dev.sluice.server;

import org.jspecify.annotations.NullMarked;
