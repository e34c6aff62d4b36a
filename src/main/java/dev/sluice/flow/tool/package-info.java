/** What a {@link dev.sluice.flow.Tool} gives an agent: functions with their arguments. */
@NullMarked
package dev.sluice.flow.tool;

import org.jspecify.annotations.NullMarked;
