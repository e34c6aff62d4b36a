/** The store that keeps each class in a table of Sluice's own PostgreSQL. No other part of {@code data} has SQL. */
@NullMarked
package dev.sluice.data.postgres;

import org.jspecify.annotations.NullMarked;
