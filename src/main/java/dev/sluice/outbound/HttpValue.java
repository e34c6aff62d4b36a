package dev.sluice.outbound;

import java.util.UUID;

/** The value of a header or a query parameter. */
public sealed interface HttpValue {
    record Plain(String text) implements HttpValue {}

    /** A stored secret. Only {@link Network} sees its value, when it sends the request. */
    record Secret(UUID owner, String name, String prefix) implements HttpValue {}

    /** A key that is being tried before it is stored. It is scrubbed from the answer like any secret. */
    record Unsaved(String value, String prefix) implements HttpValue {}
}
