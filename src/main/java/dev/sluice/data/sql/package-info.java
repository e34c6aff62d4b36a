/** A caller's own SELECT: it is parsed, rebuilt from known parts, and run over only the rows and columns that they may see. */
@NullMarked
package dev.sluice.data.sql;

import org.jspecify.annotations.NullMarked;
