/** Metrics and traces, which are readings of the runs' events. */
@NullMarked
package dev.sluice.monitor;

import org.jspecify.annotations.NullMarked;
