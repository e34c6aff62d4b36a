/** The screens for classes and their objects. */
@NullMarked
package dev.sluice.ui.data;

import org.jspecify.annotations.NullMarked;
