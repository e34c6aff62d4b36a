/** An action's own names: its params, variables and data sources, and what they hold during a run. */
@NullMarked
package dev.sluice.flow.variable;

import org.jspecify.annotations.NullMarked;
