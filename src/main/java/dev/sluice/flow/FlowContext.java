package dev.sluice.flow;

import dev.sluice.access.User;
import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.setting.AddsNames;
import dev.sluice.flow.setting.EnvReads;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.flow.variable.Locals;
import dev.sluice.flow.variable.Variable;
import dev.sluice.script.BindingClock;
import dev.sluice.script.Env;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import dev.sluice.value.PluginApi;
import dev.sluice.value.PluginFaults;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * What can be named at one place in a flow. The checks, the designer and the interpreter all go by it.
 *
 * @param depth how many calls deep this is
 * @param flows the ids of the flows that the calls have led through, this one included
 */
@PluginApi(partly = true)
public record FlowContext(
        CatalogSnapshot catalog,
        CatalogSnapshot.FlowVersion version,
        Action action,
        Locals locals,
        boolean inLoop,
        int depth,
        List<UUID> flows) {
    private static final int MAX_DEPTH = 32;

    public static FlowContext of(CatalogSnapshot snapshot, CatalogSnapshot.FlowVersion version, Action action) {
        return new FlowContext(snapshot, version, action, action.locals(), false, 0, List.of(version.flowId()));
    }

    public Flow flow() {
        return version.flow();
    }

    /** Why nothing can run here, if the flow or something that it uses can't be read. */
    public Optional<String> outage() {
        return catalog.outage(version);
    }

    /** The context of an action that is called from here. */
    public FlowContext calling(CatalogSnapshot.FlowVersion in, Action called) {
        if (depth == MAX_DEPTH) throw Failure.limit("Calls can nest at most %d deep.".formatted(MAX_DEPTH));
        return new FlowContext(
                catalog,
                in,
                called,
                called.locals(),
                false,
                depth + 1,
                Stream.concat(flows.stream(), Stream.of(in.flowId())).distinct().toList());
    }

    /** Inside one flow, an action may call any other. */
    public void requireMayCall(CatalogSnapshot.FlowVersion in, Action called, User caller) {
        if (in.flowId().equals(version.flowId())) return;
        try {
            called.requireMayBeCalledBy(caller);
        } catch (Failure refused) {
            throw Failure.permission("%s It is in the flow %s."
                    .formatted(refused.getMessage(), in.flow().name()));
        }
    }

    /** With one more name in scope, such as {@code $error}. */
    @PluginApi
    public FlowContext adding(String name) {
        return adding(List.of(name), List.of(), List.of());
    }

    /** With more names in scope, such as a loop's item. */
    public FlowContext adding(List<String> given, List<Variable> variables, List<DataSource> dataSources) {
        return new FlowContext(
                catalog,
                version,
                action,
                new Locals(List.of(), variables, dataSources, given, locals),
                inLoop,
                depth,
                flows);
    }

    public boolean hasName(String name) {
        return names().contains(name);
    }

    public Node node(String id) {
        return Shapes.all(Node.class, action.nodes())
                .filter(node -> node.id().equals(id))
                .findFirst()
                .orElseThrow();
    }

    /** From an action's start: the context of its node with that id. */
    public FlowContext at(String id) {
        return around(action.nodes(), id).findFirst().orElseThrow();
    }

    private Stream<FlowContext> around(Object part, String id) {
        if (part instanceof Node node && node.id().equals(id)) return Stream.of(this);
        if (!(part instanceof AddsNames adding))
            return Shapes.parts(part).stream().flatMap(inner -> around(inner, id));
        return Shapes.settings(part.getClass()).stream()
                .flatMap(setting -> Stream.ofNullable(setting.valueIn(part))
                        .flatMap(inner -> PluginFaults.guard(
                                        adding, () -> adding.contextOf(setting.key(), this), _ -> this)
                                .around(inner, id)));
    }

    /** With only these of its names, all on one level. */
    public FlowContext keeping(Collection<String> names) {
        Predicate<Named> kept = named -> names.contains(named.name());
        var flat = new Locals(
                locals.all(Locals::params).stream().filter(kept).toList(),
                locals.all(Locals::variables).stream().filter(kept).toList(),
                locals.all(Locals::dataSources).stream().filter(kept).toList(),
                locals.all(Locals::given).stream().filter(names::contains).toList(),
                null);
        return new FlowContext(catalog, version, action, flat, false, depth, flows);
    }

    /** The same inside a loop, where {@code break} and {@code continue} are allowed. */
    @PluginApi
    public FlowContext looping() {
        return new FlowContext(catalog, version, action, locals, true, depth, flows);
    }

    /** Every name that a binding can use here. */
    public List<String> names() {
        List<String> names = new ArrayList<>(locals.names());

        names.addAll(BindingClock.after("$user", "$run", Env.NAME));
        action.triggers().stream()
                .flatMap(trigger -> trigger.names().stream())
                .distinct()
                .forEach(names::add);
        return names;
    }

    /** {@code $env} as this flow's bindings see it: only the values that they name. */
    public ObjectNode env() {
        return catalog.env().only(EnvReads.of(flow()));
    }

    public Optional<DataClass> classOf(String dataSource) {
        return Named.find(locals.all(Locals::dataSources), dataSource)
                .flatMap(source -> catalog.schema().find(source.objectClass().name()));
    }
}
