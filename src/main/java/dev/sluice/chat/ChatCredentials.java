package dev.sluice.chat;

/**
 * What identifies the sender of a request to a chat.
 *
 * @param address the sender's IP address
 */
public record ChatCredentials(String authorization, String address) {}
