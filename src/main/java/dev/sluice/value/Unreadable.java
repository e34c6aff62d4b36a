package dev.sluice.value;

import tools.jackson.databind.JsonNode;

/**
 * A stored model, class or flow that this server can't read, such as a flow with a node whose jar is missing. What could be read
 * of it keeps its name and its routes taken, but is never run or written back.
 *
 * @param document as it is stored
 * @param needsPlugin the problem is a type that no plug-in here has, or a plug-in that failed to read it
 */
public record Unreadable(BundlePart part, String name, JsonNode document, Problem problem, boolean needsPlugin) {

    /** A message that anyone may see, as it quotes nothing of the document. */
    public String message() {
        return "The %s %s is out of service, as what is stored of it can't be read. %s"
                .formatted(
                        part,
                        name,
                        needsPlugin
                                ? "It needs a plug-in that is missing or broken. To mend it, put the jar back, or publish it again without that part."
                                : "To mend it, publish it again.");
    }

    /** The message with its cause, for those who may open the document. */
    public String detail() {
        return with(problem.toString());
    }

    /** Like {@link #detail}, for a screen: without the place in the document. */
    public String cause() {
        return with(problem.message());
    }

    private String with(String cause) {
        return needsPlugin
                ? "The %s %s is out of service. %s".formatted(part, name, cause)
                : "%s %s".formatted(message(), cause);
    }
}
