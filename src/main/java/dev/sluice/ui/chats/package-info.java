/** The screen where users talk to their agents. */
@NullMarked
package dev.sluice.ui.chats;

import org.jspecify.annotations.NullMarked;
