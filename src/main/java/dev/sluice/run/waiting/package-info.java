/** What a run waits for and is woken by: tasks in the queue, and the keys of {@code oneAtATime}. */
@NullMarked
package dev.sluice.run.waiting;

import org.jspecify.annotations.NullMarked;
