package dev.sluice.flow.provenance;

import static java.util.stream.Collectors.joining;

import dev.sluice.flow.Action;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.flow.variable.Param;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * What an action is told of where its params come from, and of what the agent that called it had read. This is a stored format.
 *
 * @param labels by name. A param that has none is private outside text
 * @param read all that the calling agents had read
 * @param vouched text that those could vouch for
 * @param approved values that a person had approved
 * @param links those that they had read on pages
 */
public record CallerProvenance(
        Map<String, Label> labels, Label read, List<String> vouched, List<String> approved, List<String> links) {
    public static final CallerProvenance UNKNOWN = of(Map.of());

    private static CallerProvenance of(Map<String, Label> labels) {
        return new CallerProvenance(labels, Label.NEUTRAL, List.of(), List.of(), List.of());
    }

    /** For a run whose caller gave all that it is started with. */
    public static CallerProvenance giving(Action action, Label label) {
        Map<String, Label> labels = new LinkedHashMap<>();
        ArgumentReader.names(action).forEach(name -> labels.put(name, label));
        // The request has the untrusted params too.
        labels.put("$request", action.params().stream().anyMatch(Param::untrusted) ? label.and(Label.OUTSIDE) : label);
        return of(labels);
    }

    /** The same for a further call, which has other params. */
    public CallerProvenance passing(Map<String, Label> others, List<String> alsoVouched) {
        return new CallerProvenance(
                others,
                read,
                Stream.concat(vouched.stream(), alsoVouched.stream()).distinct().toList(),
                approved,
                links);
    }

    /** Without the values that are not in these arguments. It is for another flow, whose editors can read its log. */
    public CallerProvenance limitedTo(JsonNode arguments) {
        String text = Words.fold(Scalars.withKeys(arguments).collect(joining("\n")));
        UnaryOperator<List<String>> given = values -> values.stream()
                .filter(value -> text.contains(Words.fold(value)))
                .toList();
        return new CallerProvenance(labels, read, given.apply(vouched), given.apply(approved), given.apply(links));
    }

    Label of(String name) {
        return labels.getOrDefault(name, Label.PRIVATE);
    }
}
