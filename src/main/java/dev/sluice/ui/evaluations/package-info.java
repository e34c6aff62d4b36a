/** A flow's evaluations. */
@NullMarked
package dev.sluice.ui.evaluations;

import org.jspecify.annotations.NullMarked;
