/** The store for tables in a team's own PostgreSQL, MySQL or MariaDB. It creates nothing there, and copies nothing. */
@NullMarked
package dev.sluice.data.external;

import org.jspecify.annotations.NullMarked;
