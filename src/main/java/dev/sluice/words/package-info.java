/** The words that visitors read, in their own language and as a builder has overridden them. */
@NullMarked
package dev.sluice.words;

import org.jspecify.annotations.NullMarked;
