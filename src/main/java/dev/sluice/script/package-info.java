/** The gate to code: bindings, the child JVMs that run JavaScript, and the sandbox for Python and shell. */
@NullMarked
package dev.sluice.script;

import org.jspecify.annotations.NullMarked;
