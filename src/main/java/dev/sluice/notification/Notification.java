package dev.sluice.notification;

import java.time.Instant;
import java.util.UUID;

/** @param link the path of the screen that it is about */
public record Notification(UUID id, Instant at, String title, String text, String link, boolean read) {}
