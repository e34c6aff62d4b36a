package dev.sluice.data.sql;

import java.util.List;

/** A query or a subquery, and the columns of its result. */
record RebuiltSelect(Term term, List<SqlColumn> columns) {}
