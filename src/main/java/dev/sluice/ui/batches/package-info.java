/** The screens of batches: their list, starting one, and reviewing its rows. */
@NullMarked
package dev.sluice.ui.batches;

import org.jspecify.annotations.NullMarked;
