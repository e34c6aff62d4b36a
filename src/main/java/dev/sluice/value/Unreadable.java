package dev.sluice.value;

import tools.jackson.databind.JsonNode;

/**
 * A stored model, class or flow that this server can't read, such as a flow with a node whose jar is missing. What could be read
 * of it keeps its name and its routes taken, but is never run or written back.
 *
 * @param document as it is stored
 */
public record Unreadable(BundlePart part, String name, JsonNode document, Problem problem) {

    /** For anyone, so it quotes nothing of the document. */
    public String message() {
        return "The %s %s is out of service, as what is stored of it can't be read. To mend it, publish it again."
                .formatted(part, name);
    }

    /** For those who may open it. */
    public String detail() {
        return "%s %s".formatted(message(), problem);
    }
}
