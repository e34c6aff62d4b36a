/** The routes of chats, and the protocols that other programs speak to flows. */
@NullMarked
package dev.sluice.api.chat;

import org.jspecify.annotations.NullMarked;
