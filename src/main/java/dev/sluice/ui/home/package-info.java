/** Where people who use flows, and don't build them, begin. */
@NullMarked
package dev.sluice.ui.home;

import org.jspecify.annotations.NullMarked;
