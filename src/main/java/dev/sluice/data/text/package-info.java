/** The text in files of the common formats. */
@NullMarked
package dev.sluice.data.text;

import org.jspecify.annotations.NullMarked;
