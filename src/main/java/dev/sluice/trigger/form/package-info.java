/** The pages of form triggers: their fields, their submissions and their results. */
@NullMarked
package dev.sluice.trigger.form;

import org.jspecify.annotations.NullMarked;
