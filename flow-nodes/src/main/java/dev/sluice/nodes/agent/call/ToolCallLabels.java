package dev.sluice.nodes.agent.call;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.local.DataSource;
import dev.sluice.flow.local.Locals;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What a person in a chat is told of a call to a tool: a few words, and nothing of its input. */
final class ToolCallLabels {
    /** Labels by the prefix of a function's name. A longer prefix must come before any shorter one that it starts with. */
    private static final List<Map.Entry<String, String>> VERBS = List.of(
            Map.entry("list_files_", "Listed %s"),
            Map.entry("read_file_", "Read a file in %s"),
            Map.entry("create_file_", "Wrote a file in %s"),
            Map.entry("replace_file_", "Rewrote a file in %s"),
            Map.entry("update_file_", "Changed a file in %s"),
            Map.entry("remove_file_", "Set aside a file in %s"),
            Map.entry("persist_files_", "Saved %s"),
            Map.entry("search_", "Looked up %s"),
            Map.entry("query_", "Looked up %s"),
            Map.entry("aggregate_", "Summed up %s"),
            Map.entry("create_", "Added to %s"),
            Map.entry("update_", "Changed %s"),
            Map.entry("remove_", "Set aside %s"),
            Map.entry("persist_", "Saved %s"),
            Map.entry("get_param_", "Checked %s"),
            Map.entry("get_variable_", "Checked %s"),
            Map.entry("set_variable_", "Noted %s"));

    private ToolCallLabels() {}

    static String of(ToolFunction function, FlowContext context) {
        if (function.label() != null) return function.label();
        return VERBS.stream()
                .filter(verb -> function.name().startsWith(verb.getKey()))
                .findFirst()
                .map(verb -> {
                    String name = function.name().substring(verb.getKey().length());
                    return verb.getValue()
                            .formatted(Named.find(context.locals().all(Locals::dataSources), name)
                                    .map(DataSource::label)
                                    .orElseGet(() -> Texts.label(name).toLowerCase(Locale.ROOT)));
                })
                .orElseGet(() -> Texts.label(function.name()));
    }
}
