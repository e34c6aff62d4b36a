/** The inbox of what waits for someone's yes or no. */
@NullMarked
package dev.sluice.ui.approvals;

import org.jspecify.annotations.NullMarked;
