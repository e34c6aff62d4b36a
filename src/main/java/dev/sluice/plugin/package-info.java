/** Loads the jars in the plugins folder, checks what they add, and writes the reference page of any kind. */
@NullMarked
package dev.sluice.plugin;

import org.jspecify.annotations.NullMarked;
