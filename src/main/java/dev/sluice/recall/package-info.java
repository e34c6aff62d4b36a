/** What agents remember, know and have learnt, as people and the index deal with it. */
@NullMarked
package dev.sluice.recall;

import org.jspecify.annotations.NullMarked;
