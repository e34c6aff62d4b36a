/** Finds what is wrong with a flow before it runs. */
@NullMarked
package dev.sluice.flow.check;

import org.jspecify.annotations.NullMarked;
