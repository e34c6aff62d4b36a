/** Classes as builders declare them. */
@NullMarked
package dev.sluice.data.classes;

import org.jspecify.annotations.NullMarked;
