/** What passes between an agent and the runs that it starts. */
@NullMarked
package dev.sluice.flow.team;

import org.jspecify.annotations.NullMarked;
