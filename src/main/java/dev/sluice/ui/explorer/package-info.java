/** The screen that shows the OpenAPI descriptions. */
@NullMarked
package dev.sluice.ui.explorer;

import org.jspecify.annotations.NullMarked;
