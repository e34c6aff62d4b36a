/** Tells users what needs their attention, in the app and by mail. */
@NullMarked
package dev.sluice.notification;

import org.jspecify.annotations.NullMarked;
