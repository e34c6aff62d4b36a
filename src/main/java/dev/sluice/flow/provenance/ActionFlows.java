package dev.sluice.flow.provenance;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.Block;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Node;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Tool;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.LocalName;
import dev.sluice.flow.setting.LocalRef;
import dev.sluice.flow.setting.MayCallActions;
import dev.sluice.flow.setting.ParamRef;
import dev.sluice.flow.setting.Params;
import dev.sluice.flow.setting.PropertyValues;
import dev.sluice.flow.setting.ReadVariableRef;
import dev.sluice.flow.setting.Script;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.flow.variable.Variable;
import dev.sluice.script.Code;
import dev.sluice.script.Expression;
import dev.sluice.script.Template;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.PluginFaults;
import dev.sluice.value.Typed;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Where one action's enabled nodes and tools move values, whatever the order in which they run. */
final class ActionFlows implements DataFlow {
    /** One way in which a name gets a value. */
    sealed interface Write {
        record Copy(JsonNode template) implements Write {}

        /** @param from all that its node uses */
        record Result(List<Origin> origins, List<Expression> from) implements Write {}

        record Output(FlowContext called, String returned) implements Write {}

        /** A node has chosen a data source's objects by these. */
        record Selection(List<Expression> by, boolean queries) implements Write {}

        record ByModel(boolean isPrivate) implements Write {}
    }

    /** A value that goes to a target: the part of the template that the steps lead to. */
    record Sink(JsonNode template, List<String> steps, Target.Kind kind) {}

    /** @param isByModel a model gives the params that the template doesn't have */
    record Call(FlowContext called, JsonNode params, boolean isByModel) {}

    /** Objects of that class are made or changed with these values. */
    record ObjectValues(DataClass dataClass, JsonNode template) {}

    final FlowContext context;
    final List<Sink> sinks = new ArrayList<>();
    final List<Call> calls = new ArrayList<>();
    final List<ObjectValues> objectValues = new ArrayList<>();
    boolean sends;
    boolean stores;
    boolean hasAgents;

    // Two loops may each have a name of their own that is spelled alike. Taking those for one only finds more.
    private final Map<String, List<Write>> writes = new HashMap<>();
    private final Map<String, List<DataSource>> dataSources = new HashMap<>();
    private final Set<VariableRef> copiedInto = Collections.newSetFromMap(new IdentityHashMap<>());
    private List<Object> nodeParts = List.of();
    private boolean isNodePrivate;
    private boolean isInTool;

    ActionFlows(FlowContext context) {
        this.context = context;
        List<Object> parts = Node.enabledParts(context.action()).toList();
        for (Object part : parts) {
            if (part instanceof DataSource source)
                dataSources
                        .computeIfAbsent(source.name(), _ -> new ArrayList<>())
                        .add(source);
            if (part instanceof Typed declared && declared.hasBoundDefault())
                add(declared.name(), new Write.Copy(requireNonNull(declared.defaultValue())));
            if (part instanceof Variable variable) writes.computeIfAbsent(variable.name(), _ -> new ArrayList<>());
        }
        for (Object part : parts) if (part instanceof Node node) add(node);
    }

    /** Empty for a name that the action doesn't declare. */
    Optional<List<Write>> writesTo(String name) {
        return Optional.ofNullable(writes.get(name));
    }

    boolean declares(String name) {
        return writes.containsKey(name)
                || dataSources.containsKey(name)
                || Named.find(context.action().params(), name).isPresent();
    }

    List<DataSource> dataSources(String name) {
        return dataSources.getOrDefault(name, List.of());
    }

    Stream<DataClass> classesOf(String name) {
        return dataSources(name).stream()
                .flatMap(source ->
                        context.catalog().schema().find(source.objectClass().name()).stream());
    }

    private void add(String name, Write write) {
        writes.computeIfAbsent(name, _ -> new ArrayList<>()).add(write);
    }

    private void add(Node node) {
        List<Object> own = ownParts(node.type()).toList();
        nodeParts = own;
        boolean isAgent = node.type() instanceof CallsModel;
        hasAgents |= isAgent;
        stores |= isAgent || PluginFaults.pluginOf(node.type().getClass()).isPresent();
        isNodePrivate = own.stream().anyMatch(part -> part instanceof VariableRef || part instanceof Tool)
                && PrivateData.isIn(own.stream(), context);
        for (Object part : own) {
            isInTool = part instanceof Tool;
            if (part instanceof MovesValues moving) PluginFaults.guardVoid(part, () -> moving.describe(this), _ -> {});
            if (part instanceof UsesDataSource on) addDataUse(on);
        }
        node.type().itemsOf().forEach((name, items) -> add(name, new Write.Copy(items.template())));
        List<Origin> origins = node.type() instanceof OnlyComputes
                ? List.of(new Origin.Computed())
                : isAgent
                        ? List.of(
                                new Origin.Answer(isNodePrivate),
                                new Origin.AgentOutput(
                                        context.flow().name(), context.action().name(), node.id()))
                        : List.of(new Origin.Answer(isNodePrivate));
        for (Object part : own)
            if (part instanceof VariableRef variable && !copiedInto.contains(variable))
                add(variable.name(), new Write.Result(origins, expressionsIn(own.stream())));
    }

    private void addDataUse(UsesDataSource on) {
        String name = on.dataSource().name();
        List<Object> settings = Shapes.parts(on);
        for (Object setting : settings)
            if (setting instanceof PropertyValues values) {
                add(name, new Write.Copy(values.json().template()));
                classesOf(name)
                        .forEach(dataClass -> objectValues.add(
                                new ObjectValues(dataClass, values.json().template())));
            }
        Stream<Object> choosing = settings.stream()
                .filter(setting -> !(setting instanceof PropertyValues))
                .flatMap(ActionFlows::ownParts);
        add(name, new Write.Selection(on instanceof NodeType ? expressionsIn(choosing) : List.of(), on.queries()));
    }

    /** A value and all that is in it, but for the nodes in its lanes. */
    static Stream<Object> ownParts(Object value) {
        return value instanceof Block
                ? Stream.empty()
                : Stream.concat(Stream.of(value), Shapes.parts(value).stream().flatMap(ActionFlows::ownParts));
    }

    private static List<Expression> expressionsIn(Stream<Object> parts) {
        return parts.<Expression>flatMap(part -> switch (part) {
                    case Binding<?> binding -> Template.expressionsIn(binding.template());
                    case Script script ->
                        Failure.attempt(() -> new Expression.JavaScript(script.text(), Code.of(script.text())))
                                .stream();
                    // Such as the param or the variable that a tool shows.
                    case ParamRef _, ReadVariableRef _ -> Stream.of(Expression.Path.of(((LocalName) part).name()));
                    default -> Stream.empty();
                })
                .toList();
    }

    @Override
    public void copies(Binding<?> value, VariableRef into) {
        copiedInto.add(into);
        add(into.name(), new Write.Copy(value.template()));
    }

    @Override
    public void sendsTo(Binding<?> recipients) {
        sends();
        sinks.add(new Sink(recipients.template(), List.of(), Target.Kind.RECIPIENT));
    }

    @Override
    public void requests(Binding<String> url) {
        sinks.add(new Sink(url.template(), List.of(), Target.Kind.HOST));
    }

    @Override
    public void sends() {
        sends = true;
    }

    @Override
    public void stores() {
        stores = true;
    }

    @Override
    public void reaches(JsonNode params, Target target) {
        sinks.add(new Sink(params, target.path(), target.kind()));
    }

    @Override
    public void calls(MayCallActions call, Params params, Map<String, LocalRef> outputs) {
        JsonNode given = params.json().template();
        call.reached(context).forEach(called -> {
            calls.add(new Call(called, given, isInTool));
            outputs.forEach((returned, local) -> add(local.name(), new Write.Output(called, returned)));
            // An object that is written out here becomes a new one there.
            for (DataSource input : called.action().dataSources())
                if (input.input() && given.has(input.name()))
                    called.classOf(input.name())
                            .ifPresent(dataClass ->
                                    objectValues.add(new ObjectValues(dataClass, given.get(input.name()))));
        });
    }

    @Override
    public void letsModelWrite(String name) {
        add(name, new Write.ByModel(isNodePrivate));
    }

    @Override
    public void fills(String name, List<DataSourceRef> from) {
        fillsFrom(name, from.stream().map(source -> OriginSearch.contentOf(source.name())));
    }

    @Override
    public void exports(DataSourceRef objects, DataSourceRef files) {
        fillsFrom(files.name(), Stream.of(Expression.Path.of(objects.name())));
    }

    private void fillsFrom(String name, Stream<Expression> read) {
        List<Expression> used =
                Stream.concat(expressionsIn(nodeParts.stream()).stream(), read).toList();
        add(name, new Write.Result(List.of(new Origin.Answer(PrivateData.isIn(nodeParts.stream(), context))), used));
        classesOf(name).forEach(dataClass -> objectValues.add(new ObjectValues(dataClass, asText(used))));
    }

    /** So that any part of it counts as made from the whole of each. */
    private static JsonNode asText(List<Expression> used) {
        return Json.of(used.stream()
                .map(expression -> " {{ %s\n}}".formatted(expression.source()))
                .toList());
    }

    @Override
    public void writesFile(DataSourceRef files, Binding<?> content) {
        JsonNode template = Json.object()
                .set(
                        OriginSearch.CONTENT.name(),
                        asText(Template.expressionsIn(content.template()).toList()));
        add(files.name(), new Write.Copy(template));
        classesOf(files.name()).forEach(dataClass -> objectValues.add(new ObjectValues(dataClass, template)));
    }

    @Override
    public void letsModelWriteFiles(DataSourceRef files) {
        if (classesOf(files.name()).anyMatch(DataClass::isFile)) letsModelWrite(files.name());
    }
}
