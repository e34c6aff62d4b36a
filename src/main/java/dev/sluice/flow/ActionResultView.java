package dev.sluice.flow;

import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.setting.KeepsTraces;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a model may see of an action that it has called.
 *
 * @param tracing the traces that these flows' agents keep are hidden like what is marked gdpr
 */
public record ActionResultView(FlowContext called, List<FlowContext> tracing, boolean includeGdpr) {
    private static final Set<String> QUOTING =
            Set.of(Failure.VALIDATION, Failure.CONFIGURATION, Failure.EXPRESSION, Failure.CONFLICT, Failure.NOT_FOUND);

    /** As Json.quoted spells a value, which may be cut short. */
    private static final Pattern QUOTED =
            Pattern.compile("not [\\[{].*|not -?\\d+(\\.\\d+)?|\"(?:[^\"\\\\…]|\\\\.)*+[\"…]");

    public static ActionResultView of(Frame frame, FlowContext called, boolean includeGdpr) {
        return new ActionResultView(
                called, frame.format() == RunFormat.V1 ? List.of() : List.of(frame.context(), called), includeGdpr);
    }

    public List<String> properties(String dataSource) {
        DataClass dataClass = called.classOf(dataSource).orElseThrow();
        return Named.names(dataClass.allProperties().stream()
                .filter(property -> includeGdpr
                        || (property.gdpr() == null
                                && tracing.stream().noneMatch(flow -> KeepsTraces.areIn(property, dataClass, flow))))
                .toList());
    }

    public ObjectNode result(Arguments returned) {
        ObjectNode result = Json.object().setAll(returned.values());
        returned.objects().forEach((name, objects) -> {
            Set<String> shown = Set.copyOf(properties(name));
            result.putArray(name)
                    .addAll(objects.stream()
                            .map(tracked -> Json.copy(tracked.object()).retain(shown))
                            .toList());
        });
        return result;
    }

    /**
     * Sluice's own errors quote the value that was wrong, which may be a hidden or a pinned one. The model may see its
     * own values again, and whatever a throw node says. The log has the whole error on the node that failed.
     */
    public static Failure withoutValues(Failure failure, JsonNode input) {
        if (!QUOTING.contains(failure.code())) return failure;
        String own = Json.text(input);
        return new Failure(
                failure.code(),
                QUOTED.matcher(failure.getMessage())
                        .replaceAll(quoted -> own.contains(quoted.group().replaceFirst("^not ", ""))
                                ? "$0"
                                : quoted.group().startsWith("not ") ? "not …" : "…"));
    }
}
