/**
 * Settings are declared once, as records. This package describes such a record as a {@link
 * dev.sluice.value.shape.Shape}, and its JSON form, its checks, its settings panel and its reference page follow.
 */
@NullMarked
package dev.sluice.value.shape;

import org.jspecify.annotations.NullMarked;
