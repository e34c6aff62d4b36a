/** Filters and sorts: their JSON, and what they mean in memory. The data gate gives them the same meaning in SQL. */
@NullMarked
package dev.sluice.value.filter;

import org.jspecify.annotations.NullMarked;
