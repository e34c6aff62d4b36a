/** Import and export of spreadsheets. */
@NullMarked
package dev.sluice.data.sheet;

import org.jspecify.annotations.NullMarked;
