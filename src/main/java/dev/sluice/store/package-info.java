/** The database itself: starting it, connecting to it, and hearing from the other servers that share it. */
@NullMarked
package dev.sluice.store;

import org.jspecify.annotations.NullMarked;
