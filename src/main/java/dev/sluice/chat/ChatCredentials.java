package dev.sluice.chat;

/**
 * What a request says of who sends it.
 *
 * @param address the sender's
 */
public record ChatCredentials(String authorization, String address) {}
