/** What starts runs from outside. */
@NullMarked
package dev.sluice.trigger;

import org.jspecify.annotations.NullMarked;
