/** Filters and sorts: their JSON form, and their evaluation in memory. The data package gives them the same meaning in SQL. */
@NullMarked
package dev.sluice.value.filter;

import org.jspecify.annotations.NullMarked;
