/** The built-in effects, one record each. */
@NullMarked
package dev.sluice.effect;

import org.jspecify.annotations.NullMarked;
