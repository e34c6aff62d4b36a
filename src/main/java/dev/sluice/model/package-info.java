/** The gate to the models: one turn in, one reply out. */
@NullMarked
package dev.sluice.model;

import org.jspecify.annotations.NullMarked;
