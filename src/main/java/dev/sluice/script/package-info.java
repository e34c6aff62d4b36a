/** Parses, type-checks and runs users' code: bindings and JavaScript in child JVMs, and Python and shell in a sandbox. */
@NullMarked
package dev.sluice.script;

import org.jspecify.annotations.NullMarked;
