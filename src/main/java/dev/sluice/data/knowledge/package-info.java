/** Memories and skills, as objects of built-in classes. So they are rehearsed, undone and replayed like any other data. */
@NullMarked
package dev.sluice.data.knowledge;

import org.jspecify.annotations.NullMarked;
