/** What agents remember, their skills, and the index of their knowledge. */
@NullMarked
package dev.sluice.ui.knowledge;

import org.jspecify.annotations.NullMarked;
