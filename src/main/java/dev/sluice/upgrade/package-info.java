/** What admins are told on the first start after an upgrade. */
@NullMarked
package dev.sluice.upgrade;

import org.jspecify.annotations.NullMarked;
