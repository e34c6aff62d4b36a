/** An action's own names: its params, variables and data sources, and what they hold during a run. */
@NullMarked
package dev.sluice.flow.local;

import org.jspecify.annotations.NullMarked;
