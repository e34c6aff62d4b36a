/** Prometheus metrics and OpenTelemetry traces, both derived from runs' events. */
@NullMarked
package dev.sluice.monitor;

import org.jspecify.annotations.NullMarked;
