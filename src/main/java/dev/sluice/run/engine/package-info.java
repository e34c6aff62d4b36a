/** The interpreter: it gives nodes their frame, and turns each of its verbs into a journal entry. */
@NullMarked
package dev.sluice.run.engine;

import org.jspecify.annotations.NullMarked;
