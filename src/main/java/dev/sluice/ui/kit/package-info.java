/** What the screens are built from. */
@NullMarked
package dev.sluice.ui.kit;

import org.jspecify.annotations.NullMarked;
