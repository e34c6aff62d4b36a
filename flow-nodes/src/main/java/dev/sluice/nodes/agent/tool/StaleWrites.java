package dev.sluice.nodes.agent.tool;

import static java.util.stream.Collectors.joining;

import dev.sluice.data.Applied;
import dev.sluice.data.Conflicts;
import dev.sluice.flow.Frame;
import dev.sluice.flow.local.Source;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import java.util.List;
import java.util.function.Supplier;
import tools.jackson.databind.node.ObjectNode;

/** Tells an agent what someone else has made of the values that it wanted to save, so that it can try again from those. */
final class StaleWrites {
    private static final int MAX_TOLD = 20;

    private StaleWrites() {}

    static <T> T explained(Window window, Frame frame, boolean wasApproved, Supplier<T> save) {
        try {
            return save.get();
        } catch (Failure failure) {
            List<Applied.Conflict> conflicts =
                    Conflicts.in(failure).stream().limit(MAX_TOLD).toList();
            if (conflicts.isEmpty()) throw failure;
            frame.step("told", scope -> {
                Source source = window.source(scope);
                source.add(conflicts.stream()
                        .flatMap(conflict ->
                                source.find(conflict.id()).map(held -> held.told(visible(window, conflict))).stream())
                        .toList());
            });
            throw Failure.conflict(
                    "%s %s Nothing was saved. For each value that should still change, update it again, starting from the present one. Then persist again."
                            .formatted(
                                    wasApproved
                                            ? "The approval has gone stale, because of a conflict."
                                            : "There is a conflict.",
                                    conflicts.stream()
                                            .map(conflict -> words(window, conflict))
                                            .collect(joining(" "))));
        }
    }

    private static ObjectNode visible(Window window, Applied.Conflict conflict) {
        return Json.object().setAll(conflict.current().asObject()).retain(Named.names(window.properties()));
    }

    private static String words(Window window, Applied.Conflict conflict) {
        ObjectNode present = visible(window, conflict);
        return "Someone else has changed the %s %s since it was read%s."
                .formatted(
                        conflict.objectClass(),
                        conflict.id(),
                        present.isEmpty()
                                ? ", in a way that this tool can't see"
                                : ", and it now has " + Json.text(present));
    }
}
