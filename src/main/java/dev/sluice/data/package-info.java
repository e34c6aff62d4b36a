/** The gate to the data. Every statement that it makes carries the caller's grants. */
@NullMarked
package dev.sluice.data;

import org.jspecify.annotations.NullMarked;
