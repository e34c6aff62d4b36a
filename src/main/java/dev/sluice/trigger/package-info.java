/** Starts the runs of published triggers, and keeps each one's state as an automation. */
@NullMarked
package dev.sluice.trigger;

import org.jspecify.annotations.NullMarked;
