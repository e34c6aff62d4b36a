/** The routes of chats and conversations, and the OpenAI, AG-UI and MCP protocols by which other programs talk to flows. */
@NullMarked
package dev.sluice.api.chat;

import org.jspecify.annotations.NullMarked;
