package dev.sluice.flow.check;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.Action;
import dev.sluice.flow.CallGraph;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.approval.KnownFunctions;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.approval.Rule;
import dev.sluice.flow.setting.ArgumentRef;
import dev.sluice.flow.setting.ClassRef;
import dev.sluice.flow.setting.EnvReads;
import dev.sluice.flow.setting.LocalName;
import dev.sluice.flow.setting.ResultType;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.flow.trigger.DataChange;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.flow.variable.Locals;
import dev.sluice.flow.variable.Param;
import dev.sluice.script.Env;
import dev.sluice.script.StaticType;
import dev.sluice.script.StaticTypes;
import dev.sluice.script.Template;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shapes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The type of each name that a binding at one place can use. */
public final class NameTypes {
    private final Check check;
    private final CheckResults findings;
    private final String place;

    NameTypes(Check check, CheckResults findings, String place) {
        this.check = check;
        this.findings = findings;
        this.place = place;
    }

    StaticType of(String name) {
        for (Locals level = check.context().locals(); level != null; level = level.outer()) {
            if (level.given().contains(name)) return given(name);
            Optional<Named> declared = Named.find(level.declared(), name);
            if (declared.isEmpty()) continue;
            if (declared.get() instanceof Param param && isChangedObject(param)) return changedObject();
            if (declared.get() instanceof Typed typed)
                return StaticType.of(
                        typed.valueType(), new StaticType.Unknown(typed.type() == Type.JSON && mayHoldObjects(typed)));
            return new StaticType.ListOf(
                    check.context().classOf(name).map(NameTypes::object).orElse(StaticTypes.UNKNOWN));
        }
        return switch (name) {
            case "$change" ->
                new StaticType.Declared(
                        name, null, new TreeMap<>(Map.of("op", StaticTypes.TEXT, "before", changedObject())));
            case "$request" -> StaticTypes.EXTERNAL;
            case Env.NAME -> env();
            default -> builtIn(name);
        };
    }

    /** A value that is not set has no type. That it is missing is reported with the other things that a flow needs. */
    private StaticType env() {
        JsonNode set = check.context().env();
        Map<String, StaticType> properties = new TreeMap<>();
        for (String name : EnvReads.of(check.context().flow())) {
            JsonNode value = set.path(name);
            properties.put(
                    name,
                    value.isArray()
                            ? new StaticType.ListOf(StaticTypes.EXTERNAL)
                            : value.isValueNode() ? new StaticType.Constant(value).widened() : StaticTypes.EXTERNAL);
        }
        return new StaticType.Declared(Env.NAME, null, properties);
    }

    /** Of the names that every binding has. */
    public static StaticType builtIn(String name) {
        StaticType text = StaticTypes.TEXT;
        return switch (name) {
            case "$now" -> new StaticType.Scalar(ValueType.of(Type.DATETIME));
            case "$run" -> new StaticType.Declared(name, null, Map.of("id", text));
            case "$user" ->
                new StaticType.Declared(
                        name,
                        null,
                        new TreeMap<>(Map.of(
                                "id",
                                text,
                                "name",
                                text,
                                "roles",
                                new StaticType.ListOf(text),
                                "attributes",
                                StaticTypes.EXTERNAL)));
            default -> StaticTypes.UNKNOWN;
        };
    }

    /** Of a setting's value, with any bindings in it. */
    StaticType of(JsonNode template) {
        if (template.isArray())
            return new StaticType.ListOf(
                    template.valueStream().map(this::of).reduce(StaticType::or).orElse(StaticTypes.NULL));
        if (template.isObject()) {
            Map<String, StaticType> properties = new LinkedHashMap<>();
            template.forEachEntry((key, value) -> properties.put(key, of(value)));
            return new StaticType.Literal(properties, null);
        }
        if (!Binding.isBound(template)) return new StaticType.Constant(template);
        return Template.parsed(template)
                .map(text -> text.isOneBinding()
                        ? text.expressions().getFirst().analysis(this::of).result()
                        : new StaticType.Text(String.join("", text.texts())))
                .orElse(StaticTypes.UNKNOWN);
    }

    private static StaticType object(DataClass dataClass) {
        Map<String, StaticType> properties = new LinkedHashMap<>();
        dataClass
                .allProperties()
                .forEach(property ->
                        properties.put(property.name(), StaticType.of(property.valueType(), StaticTypes.EXTERNAL)));
        return new StaticType.Declared(dataClass.name(), dataClass.name(), properties);
    }

    private StaticType given(String name) {
        if (name.equals(Rule.CALL))
            return Rule.callType(
                    check.enclosing(ListedTool.class).flatMap(tool -> KnownFunctions.of(tool, check.context())),
                    check.callInputs(),
                    check.enclosing(ListedTool.class)
                            .map(ListedTool::type)
                            .filter(UsesDataSource.class::isInstance)
                            .flatMap(tool -> check.context()
                                    .classOf(
                                            ((UsesDataSource) tool).dataSource().name()))
                            .map(DataClass::name));
        return Json.outwards(place)
                .flatMap(at -> findings.reader().partAt(at, NodeType.class).stream())
                .flatMap(node -> Stream.ofNullable(node.itemsOf().get(name)))
                .filter(list -> !findings.placeOf(list).equals(place))
                .findFirst()
                .map(list -> {
                    String at = findings.placeOf(list);
                    return new NameTypes(requireNonNull(findings.checks().get(Json.parent(at))), findings, at)
                            .of(list.template())
                            .item();
                })
                .orElse(StaticTypes.EXTERNAL);
    }

    /** Whether nothing but the action's dataChange triggers fills it. */
    private boolean isChangedObject(Param param) {
        List<Trigger> triggers = check.context().action().triggers();
        return param.type() == Type.JSON
                && !param.list()
                && !triggers.isEmpty()
                && triggers.stream()
                        .allMatch(trigger -> trigger instanceof DataChange change
                                && new ArgumentRef(param.name()).equals(change.param()))
                && !CallGraph.isCalled(check.context());
    }

    private StaticType changedObject() {
        List<String> classes = Trigger.watchedBy(check.context().action())
                .map(ClassRef::name)
                .distinct()
                .toList();
        return Optional.of(classes)
                .filter(_ -> classes.size() == 1)
                .flatMap(_ -> check.context().catalog().schema().find(classes.getFirst()))
                .map(NameTypes::object)
                .orElse(StaticTypes.UNKNOWN);
    }

    /** False for a param that only outside callers give, and for a variable that gets only answers from outside. Asked only when properties change. */
    private boolean mayHoldObjects(Typed json) {
        if (!check.renames().changesProperties() || json.hasBoundDefault()) return true;
        Action action = check.context().action();
        if (json instanceof Param)
            return Trigger.watchedBy(action).findAny().isPresent() || CallGraph.isCalled(check.context());
        return Shapes.all(java.lang.Record.class, action.nodes())
                .anyMatch(part -> Shapes.settings(part.getClass()).stream()
                        .anyMatch(setting -> sets(json, setting, setting.valueIn(part))));
    }

    private static boolean sets(Typed variable, Setting setting, @Nullable Object value) {
        ResultType gives = setting.component().getAnnotation(ResultType.class);
        // The one list of json that a node gives is an agent's log of its calls, which has their results.
        if (gives != null && !gives.list()) return false;
        return (value instanceof Map<?, ?> outputs ? outputs.values().stream() : Stream.ofNullable(value))
                .anyMatch(target ->
                        target instanceof LocalName local && local.name().equals(variable.name()));
    }
}
