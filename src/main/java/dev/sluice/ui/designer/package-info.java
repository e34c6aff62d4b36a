/** The list of flows, and the designer. */
@NullMarked
package dev.sluice.ui.designer;

import org.jspecify.annotations.NullMarked;
