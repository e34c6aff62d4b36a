package dev.sluice.nodes.agent.tool.data;

import static java.util.stream.Collectors.joining;

import dev.sluice.data.AppliedChanges;
import dev.sluice.data.Conflicts;
import dev.sluice.flow.Frame;
import dev.sluice.flow.local.DataSourceAccess;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import java.util.List;
import java.util.function.Supplier;
import tools.jackson.databind.node.ObjectNode;

/** Tells an agent what someone else has made of the values that it wanted to save, so that it can try again from those. */
final class ConflictMessages {
    private static final int MAX_TOLD = 20;

    private ConflictMessages() {}

    static <T> T explained(DataSourceView view, Frame frame, boolean wasApproved, Supplier<T> save) {
        try {
            return save.get();
        } catch (Failure failure) {
            List<AppliedChanges.Conflict> conflicts =
                    Conflicts.in(failure).stream().limit(MAX_TOLD).toList();
            if (conflicts.isEmpty()) throw failure;
            frame.step("told", scope -> {
                DataSourceAccess source = view.source(scope);
                source.add(conflicts.stream()
                        .flatMap(conflict ->
                                source
                                        .find(conflict.id())
                                        .map(tracked -> tracked.told(visible(view, conflict)))
                                        .stream())
                        .toList());
            });
            throw Failure.conflict(
                    "%s %s Nothing was saved. For each value that should still change, update it again, starting from the present one. Then persist again."
                            .formatted(
                                    wasApproved
                                            ? "The approval has gone stale, because of a conflict."
                                            : "There is a conflict.",
                                    conflicts.stream()
                                            .map(conflict -> words(view, conflict))
                                            .collect(joining(" "))));
        }
    }

    private static ObjectNode visible(DataSourceView view, AppliedChanges.Conflict conflict) {
        return Json.object().setAll(conflict.current().asObject()).retain(Named.names(view.properties()));
    }

    private static String words(DataSourceView view, AppliedChanges.Conflict conflict) {
        ObjectNode present = visible(view, conflict);
        return "Someone else has changed the %s %s since it was read%s."
                .formatted(
                        conflict.objectClass(),
                        conflict.id(),
                        present.isEmpty()
                                ? ", in a way that this tool can't see"
                                : ", and it now has " + Json.text(present));
    }
}
