package dev.sluice.flow.provenance;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.flow.variable.Param;
import dev.sluice.script.BindingClock;
import dev.sluice.script.Env;
import dev.sluice.script.Expression;
import dev.sluice.script.Template;
import dev.sluice.value.Named;
import dev.sluice.value.Type;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Follows a value back through variables, data sources and called actions to all that it can come from. It may find more than a run would
 * use, and never less.
 */
final class OriginSearch {
    /** A file's bytes, which are followed as if they were one of its properties. The functions that write them call their argument the same. */
    static final Property CONTENT = Property.of("content", Type.STRING);

    private static final int MAX_STEPS = 8;
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{M}\\p{N}_]+");
    private static final Pattern UP_TO_PATH = Pattern.compile("(?s)(?:[^/?#]*//)?+[^/?#]*");

    /**
     * The part of a name's value that is sought.
     *
     * @param onlyHost it is an address, of which only the host matters
     * @param hints the words of the JavaScript that uses it, which tell the properties that it reads of whole objects
     */
    private record Part(List<String> steps, boolean onlyHost, Set<String> hints) {
        static final Part WHOLE = new Part(List.of(), false, Set.of());

        Part under(List<String> outer) {
            List<String> all = Stream.concat(outer.stream().filter(step -> !Target.isPosition(step)), steps.stream())
                    .toList();
            return all.size() > MAX_STEPS
                    ? new Part(all.subList(0, MAX_STEPS), false, hints)
                    : new Part(all, onlyHost, hints);
        }

        Part rest() {
            return new Part(steps.stream().skip(1).toList(), onlyHost, hints);
        }
    }

    private record Sought(ActionFlows action, String name, Part part) {}

    private final ActionGraph graph;
    private final boolean followsSelections;
    private final Set<Sought> seen = new HashSet<>();
    private final Deque<Sought> left = new ArrayDeque<>();
    private final Set<Origin> found = new LinkedHashSet<>();

    /** @param followsSelections whether what chooses among stored objects counts as an origin of their values */
    OriginSearch(ActionGraph graph, boolean followsSelections) {
        this.graph = graph;
        this.followsSelections = followsSelections;
    }

    static Expression contentOf(String files) {
        return new Expression.Path(files + "." + CONTENT.name(), files, List.of(CONTENT.name()));
    }

    /** The clock and the installation's values. No outsider has a part in what JavaScript makes of only those. */
    static boolean isBeyondOutsiders(String name) {
        return BindingClock.after(Env.NAME).contains(name);
    }

    static boolean isSluicesOwn(String name) {
        return name.equals("$user") || name.equals("$run") || isBeyondOutsiders(name);
    }

    Set<Origin> of(String name, List<String> steps) {
        seek(graph.root(), name, Part.WHOLE.under(steps));
        return finish();
    }

    /** One search for many, so that each name is looked at once. */
    void start(ActionFlows action, ActionFlows.Sink sink) {
        inTemplate(action, sink.template(), new Part(sink.steps(), sink.kind() == Target.Kind.HOST, Set.of()));
    }

    void start(ActionFlows action, Param marked) {
        seek(action, marked.name(), Part.WHOLE);
    }

    Set<Origin> finish() {
        while (!left.isEmpty()) inName(left.remove());
        return found;
    }

    private void seek(ActionFlows action, String name, Part part) {
        var sought = new Sought(action, name, part);
        if (isSluicesOwn(name) || seen.contains(sought)) return;
        // A value that is wrapped again and again in a loop has no end of parts, so from some point on it is taken
        // whole.
        if (seen.size() > ActionGraph.MAX_PARTS) sought = new Sought(action, name, Part.WHOLE);
        if (seen.add(sought)) left.add(sought);
    }

    private void inTemplate(ActionFlows action, JsonNode value, Part part) {
        if (value.isObject() && !part.steps().isEmpty())
            value.forEachEntry((key, inner) -> {
                if (key.equals(part.steps().getFirst())) inTemplate(action, inner, part.rest());
                else if (Target.isPosition(key)) inTemplate(action, inner, part);
            });
        else value.forEach(inner -> inTemplate(action, inner, part));
        Template.parsed(value).ifPresent(template -> {
            var before = new StringBuilder();
            for (int i = 0; i < template.expressions().size(); i++) {
                before.append(template.texts().get(i));
                if (part.onlyHost()
                        && part.steps().isEmpty()
                        && !UP_TO_PATH.matcher(before).matches()) break;
                inExpression(action, template.expressions().get(i), template.isOneBinding() ? part : Part.WHOLE);
            }
        });
    }

    private void inExpression(ActionFlows action, Expression expression, Part part) {
        if (expression instanceof Expression.Path path) {
            seek(action, path.name(), part.under(path.steps()));
            return;
        }
        Set<String> words = WORD.matcher(expression.source())
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toSet());
        for (Expression.Path path : expression.paths(action::declares)) {
            if (!isBeyondOutsiders(path.name())) found.add(new Origin.Computed());
            // The code may pass whole objects on, for a later binding to read.
            Set<String> hints = Stream.of(words, part.steps(), part.hints())
                    .flatMap(Collection::stream)
                    .collect(Collectors.toSet());
            seek(action, path.name(), new Part(List.of(), false, hints).under(path.steps()));
        }
    }

    private void inName(Sought sought) {
        ActionFlows action = sought.action();
        String name = sought.name();
        Optional<List<ActionFlows.Write>> writes = action.writesTo(name);
        if (!action.dataSources(name).isEmpty()) {
            action.classesOf(name).forEach(dataClass -> inObjects(sought, dataClass, writes.orElse(List.of())));
            return;
        }
        boolean isParam = Named.find(action.context.action().params(), name).isPresent();
        if (isParam || name.equals("$request") || name.equals("$change")) inCallers(sought);
        else if (writes.isEmpty()) {
            // Such as $error, which may quote anything.
            found.add(new Origin.Answer(graph.isPrivate()));
            action.context.action().params().forEach(param -> seek(action, param.name(), Part.WHOLE));
        }
        writes.ifPresent(all -> all.forEach(write -> inWrite(sought, write)));
    }

    private void inObjects(Sought sought, DataClass dataClass, List<ActionFlows.Write> writes) {
        Part part = sought.part();
        List<Property> all = dataClass.allProperties();
        boolean isContent = dataClass.isFile() && part.steps().indexOf(CONTENT.name()) == 0;
        List<Property> named = (isContent ? Stream.of(CONTENT) : all.stream())
                .filter(property -> part.steps().isEmpty()
                        ? part.hints().contains(property.name())
                        : part.steps().getFirst().equals(property.name()))
                .toList();
        boolean isQueried =
                writes.stream().anyMatch(write -> write instanceof ActionFlows.Write.Selection read && read.queries());
        for (Property property : named.isEmpty() ? all : named) {
            found.add(new Origin.Stored(dataClass.name(), property, isQueried));
            // Every write to a trusted property is a target by itself, and choosing among its values is harmless.
            if (property.trusted() && followsSelections) continue;
            var one = new Sought(sought.action(), sought.name(), part.rest().under(List.of(property.name())));
            writes.forEach(write -> inWrite(one, write));
            if (sought.action().dataSources(sought.name()).stream().anyMatch(DataSource::input)) inCallers(one);
        }
    }

    private void inCallers(Sought sought) {
        if (sought.action().equals(graph.root()))
            found.add(new Origin.Given(sought.name(), sought.part().steps()));
        graph.forEachCallOf(sought.action(), (caller, call) -> {
            inTemplate(caller, call.params(), sought.part().under(List.of(sought.name())));
            if (call.isByModel()
                    && !call.params().has(sought.name())
                    && !sought.action().equals(graph.root())) found.add(new Origin.Answer(graph.isPrivate()));
        });
    }

    private void inWrite(Sought sought, ActionFlows.Write write) {
        ActionFlows action = sought.action();
        switch (write) {
            case ActionFlows.Write.Copy(JsonNode template) -> inTemplate(action, template, sought.part());
            case ActionFlows.Write.Result(List<Origin> origins, List<Expression> from) -> {
                found.addAll(origins);
                var passed =
                        new Part(sought.part().steps(), false, sought.part().hints());
                from.forEach(expression ->
                        inExpression(action, expression, expression instanceof Expression.Path ? Part.WHOLE : passed));
            }
            case ActionFlows.Write.Output(FlowContext called, String returned) ->
                seek(graph.of(called), returned, sought.part());
            case ActionFlows.Write.Selection(List<Expression> by, boolean _) -> {
                if (followsSelections) by.forEach(expression -> inExpression(action, expression, Part.WHOLE));
            }
            case ActionFlows.Write.ByModel(boolean isPrivate) -> {
                found.add(new Origin.Answer(isPrivate));
                if (action.equals(graph.root()))
                    found.add(new Origin.WrittenByModel(
                            sought.name(), sought.part().steps()));
            }
        }
    }
}
