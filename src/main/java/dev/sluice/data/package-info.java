/** Reads and saves objects under the caller's grants, in whichever {@code DataStore} holds them. */
@NullMarked
package dev.sluice.data;

import org.jspecify.annotations.NullMarked;
