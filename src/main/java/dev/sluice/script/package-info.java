/** The gate to JavaScript: bindings, and the child JVMs that evaluate them. */
@NullMarked
package dev.sluice.script;

import org.jspecify.annotations.NullMarked;
