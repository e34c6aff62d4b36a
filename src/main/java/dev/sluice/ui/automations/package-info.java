/** The screen that shows every trigger's state, and turns it on and off. */
@NullMarked
package dev.sluice.ui.automations;

import org.jspecify.annotations.NullMarked;
