/** Types for settings. Each brings its own check, and has its own editor in the designer. */
@NullMarked
package dev.sluice.flow.setting;

import org.jspecify.annotations.NullMarked;
