/** Conversations with the actions that have a chat trigger. */
@NullMarked
package dev.sluice.chat;

import org.jspecify.annotations.NullMarked;
