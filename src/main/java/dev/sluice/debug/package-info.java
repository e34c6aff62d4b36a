/** What each step of a run was given and did, pins, running a draft from one step, and continuing a failed run. */
@NullMarked
package dev.sluice.debug;

import org.jspecify.annotations.NullMarked;
