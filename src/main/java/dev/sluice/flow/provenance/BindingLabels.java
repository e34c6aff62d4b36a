package dev.sluice.flow.provenance;

import dev.sluice.data.classes.ObjectClass;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Scope;
import dev.sluice.flow.trigger.ChatTrigger;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.Param;
import dev.sluice.script.Expression;
import dev.sluice.script.Template;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Tells where the values of a frame's bindings come from. */
public record BindingLabels(Frame frame) {
    /** That of a param, a variable, a data source or a name such as {@code $user}. */
    public Label of(String name) {
        return of(name, List.of());
    }

    private Label of(String name, List<String> steps) {
        if (OriginSearch.isSluicesOwn(name)) return Label.VOUCHED;
        CallerProvenance caller = frame.callerProvenance();
        Optional<Param> param = Named.find(frame.context().action().params(), name);
        // A copy of an agent is given its original's variables too.
        if (param.isEmpty()
                && caller.labels().containsKey(name)
                && frame.context().classOf(name).isEmpty()) return caller.of(name);
        if (param.filter(found -> !found.hasBoundDefault()).isPresent()) return given(name);
        return ActionAnalysis.of(frame.context()).label(name, steps, this::given);
    }

    private Label given(String name) {
        Label label = frame.callerProvenance().of(name);
        return Named.find(frame.context().action().params(), name)
                        .filter(Param::untrusted)
                        .isPresent()
                ? label.and(Label.OUTSIDE)
                : label;
    }

    /** That of what the person says in the chat whose history is that data source. */
    public Label ofMessagesIn(String dataSource) {
        return Shapes.all(ChatTrigger.class, frame.context().action().triggers())
                .filter(chat -> chat.messages().name().equals(dataSource))
                .map(chat -> given(chat.param().name()))
                .reduce(Label.VOUCHED, Label::and);
    }

    /** Whether nothing but the database, a vouched caller and agents' conversations can have put that property's values there. */
    public boolean isAsStored(String dataSource, String property) {
        return ActionAnalysis.of(frame.context()).origins(dataSource, List.of(property)).stream()
                .allMatch(origin -> origin instanceof Origin.Stored
                        || (origin instanceof Origin.Given given
                                && given.name().equals(dataSource)
                                && given(dataSource).isVouched()));
    }

    /** Of what a template resolves to in this step. No JavaScript is run for it. */
    public Reading read(JsonNode template, Scope scope) {
        List<String> vouched = new ArrayList<>();
        Label label = read(template, scope, vouched);
        return label.isVouched()
                ? Reading.of(label)
                : new Reading(
                        label, vouched.stream().filter(part -> !part.isBlank()).toList());
    }

    private Label read(JsonNode value, Scope scope, List<String> vouched) {
        Label label = Label.VOUCHED;
        for (JsonNode inner : value) label = label.and(read(inner, scope, vouched));
        if (value.isContainer()) return label;
        Template template = Template.parsed(value).orElse(new Template(List.of(Json.spliced(value)), List.of()));
        var part = new StringBuilder(template.texts().getFirst());
        for (int i = 0; i < template.expressions().size(); i++) {
            Expression expression = template.expressions().get(i);
            Label one = read(expression, scope, vouched);
            label = label.and(one);
            if (one.isVouched() && expression instanceof Expression.Path path)
                part.append(Json.spliced(path.in(scope)));
            else {
                vouched.add(part.toString());
                part.setLength(0);
            }
            part.append(template.texts().get(i + 1));
        }
        vouched.add(part.toString());
        return label;
    }

    private Label read(Expression expression, Scope scope, List<String> vouched) {
        if (!(expression instanceof Expression.Path path))
            return expression.paths(frame.context()::hasName).stream()
                    .filter(used -> !OriginSearch.isBeyondOutsiders(used.name()))
                    .map(used -> of(used.name(), used.steps()).and(Label.OUTSIDE))
                    .reduce(Label.VOUCHED, Label::and);
        Label label = of(path.name(), path.steps());
        JsonNode value = path.in(scope);
        if (label.isVouched() || !Scalars.hasText(value)) return label.isVouched() ? label : Label.VOUCHED;
        if (isTrustedProperty(path, scope)) return new Label(Label.Trust.VOUCHED, true);
        for (JsonNode object : Json.items(value)) {
            List<JsonNode> stored = trustedValues(object, scope).toList();
            object.forEachEntry((name, shown) -> {
                if (stored.stream().anyMatch(trusted -> Json.same(trusted.path(name), shown)))
                    Scalars.in(shown).forEach(vouched::add);
            });
        }
        return label;
    }

    /** Whether it leads into the stored value of one. A loop's item is only a copy, so it is compared with the object that has its id. */
    private boolean isTrustedProperty(Expression.Path path, Scope scope) {
        return IntStream.range(0, path.steps().size()).anyMatch(i -> {
            JsonNode object =
                    new Expression.Path(path.source(), path.name(), path.steps().subList(0, i)).in(scope);
            String property = path.steps().get(i);
            return object.has(property)
                    && trustedValues(object, scope)
                            .anyMatch(trusted -> Json.same(trusted.path(property), object.get(property)));
        });
    }

    /** Of each object in scope that has its id. Those of a connected database's classes may share one. */
    private Stream<JsonNode> trustedValues(JsonNode object, Scope scope) {
        if (!object.path("id").isString()) return Stream.empty();
        return DataSourceAccess.inScope(frame.context(), scope).stream()
                .flatMap(source -> source.find(ObjectClass.idOf(object)).stream()
                        .map(tracked -> tracked.trustedValues(source.dataClass())));
    }

    /** What an action that a node calls with that template of params is told. Nothing if it has no agent. */
    public @Nullable CallerProvenance forCall(FlowContext called, JsonNode params, Scope scope) {
        return ActionAnalysis.of(called).hasAgents()
                ? forCall(called, params, Json.object(), frame.callerProvenance(), scope)
                : null;
    }

    /** @param written the params that a model has given */
    CallerProvenance forCall(
            FlowContext called, JsonNode params, JsonNode written, CallerProvenance caller, Scope scope) {
        Map<String, Label> labels = new LinkedHashMap<>();
        List<String> vouched = new ArrayList<>();
        for (String name : ArgumentReader.names(called.action())) {
            Reading reading =
                    written.has(name) ? Reading.NOTHING : read(params.isObject() ? params.path(name) : params, scope);
            labels.put(name, reading.label());
            vouched.addAll(reading.vouched());
        }
        return caller.passing(labels, vouched);
    }
}
