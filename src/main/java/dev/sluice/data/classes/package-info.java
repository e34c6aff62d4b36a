/** Classes as builders declare them, and the tables that hold their objects. */
@NullMarked
package dev.sluice.data.classes;

import org.jspecify.annotations.NullMarked;
