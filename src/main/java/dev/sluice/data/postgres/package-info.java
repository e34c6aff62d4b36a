/** The store that keeps each class in a table of Sluice's own PostgreSQL. */
@NullMarked
package dev.sluice.data.postgres;

import org.jspecify.annotations.NullMarked;
