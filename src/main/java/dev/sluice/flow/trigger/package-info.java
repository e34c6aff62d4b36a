/** What starts an action, as it stands in a bundle. */
@NullMarked
package dev.sluice.flow.trigger;

import org.jspecify.annotations.NullMarked;
