/** What agents remember, know and have learnt, as people and the index deal with it. */
@NullMarked
package dev.sluice.knowledge;

import org.jspecify.annotations.NullMarked;
