package dev.sluice.flow.check;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Node;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.setting.AddsNames;
import dev.sluice.flow.setting.ClassRef.UsesClass;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.OfFiles;
import dev.sluice.flow.setting.ResultType;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.script.Code;
import dev.sluice.script.CodeAnalysis;
import dev.sluice.script.StaticType;
import dev.sluice.script.Template;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.PluginApi;
import dev.sluice.value.PluginFaults;
import dev.sluice.value.Texts;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What a {@link Checked} part is given: what it can name, and ways to say what is wrong. A part is found by identity. */
@PluginApi(partly = true)
public final class Check {
    private final CheckResults findings;
    private final FlowContext context;
    private final @Nullable DataClass subject;
    /** The node that this is in, and the records inside it that lead here, the innermost first. */
    private final List<Object> within;

    Check(CheckResults findings, FlowContext context, @Nullable DataClass subject, List<Object> within) {
        this.findings = findings;
        this.context = context;
        this.subject = subject;
        this.within = within;
    }

    public FlowContext context() {
        return context;
    }

    /** What a binding here can use. */
    public List<String> names() {
        return enclosing(Trigger.class)
                .map(trigger -> trigger.namesInSettings(context.action()))
                .orElseGet(context::names);
    }

    /** The class that the enclosing node or tool works on, if its data source is known. */
    public Optional<DataClass> subject() {
        return Optional.ofNullable(subject);
    }

    /** The nearest node, tool or group of settings of that type that this is part of. */
    public <T> Optional<T> enclosing(Class<T> type) {
        return within.stream().filter(type::isInstance).map(type::cast).findFirst();
    }

    /** What the calls of the enclosing tool can be given, if that is known. */
    public Optional<List<String>> callInputs() {
        return enclosing(ListedTool.class).flatMap(tool -> tool.type().inputs(context));
    }

    public SchemaChanges renames() {
        return findings.renames();
    }

    /** Reports a problem with a record or binding among the settings. The flow can't be published with it. */
    @PluginApi
    public void problem(Object part, String message) {
        findings.problems().add(findings.placeOf(part), message);
    }

    /** Reports a problem with one setting of a record, such as {@code problem(this, "url", "…")}. */
    @PluginApi
    public void problem(Object part, String key, String message) {
        findings.problems().add(Json.pointer(findings.placeOf(part), key), message);
    }

    /** Notes the failure that a check throws, if it does. */
    public void catching(Object part, Runnable check) {
        findings.problems().catching(findings.placeOf(part), check);
    }

    public void catching(Object part, String key, Runnable check) {
        findings.problems().catching(Json.pointer(findings.placeOf(part), key), check);
    }

    /** Reports something that is allowed but probably not meant. */
    @PluginApi
    public void warning(Object part, String message) {
        findings.warnings().add(findings.placeOf(part), message);
    }

    /** Saves the flow with another value in this part's place. */
    public void revise(Object part, JsonNode value) {
        if (!Json.same(ShapeWriter.write(part), value)) findings.revisions().put(findings.placeOf(part), value);
    }

    /** Saves the flow with a value for a setting that was left out. */
    public void fillIn(Object part, String key, JsonNode value) {
        findings.revisions().put(Json.pointer(findings.placeOf(part), key), value);
    }

    public PreviousVersion earlier() {
        return new PreviousVersion(this, findings.earlier());
    }

    /** For what must fail, or give a wrong result, if a run gets there. It is refused on save. */
    public void mistake(Object part, String message) {
        findings.mistakes().add(findings.placeOf(part), message);
    }

    /** Notes the failure that a check throws as a {@link #mistake}. */
    public void foreseeing(Object part, Runnable check) {
        findings.mistakes().catching(findings.placeOf(part), check);
    }

    /** What is known of a value in that part, which may have bindings in it. */
    public StaticType typeOf(Object part, JsonNode template) {
        return new NameTypes(this, findings, findings.placeOf(part)).of(template);
    }

    /** @param pointer where the value is, from the part on */
    public void requireFits(Object part, String pointer, JsonNode template, BindingTarget target) {
        target.refusal(typeOf(part, template), template)
                .ifPresent(why -> findings.mistakes().add(findings.placeOf(part) + pointer, why));
    }

    /** For a value that goes into a variable, param or property. */
    public void requireFits(
            Object part, String pointer, JsonNode template, Typed declared, ValueType.Spelling spelling) {
        BindingTarget target = BindingTarget.of(declared, spelling);
        requireFits(part, pointer, template, target);
        if (!Binding.isIn(template))
            findings.mistakes()
                    .catching(
                            findings.placeOf(part) + pointer,
                            () -> context().catalog().schema().accept(declared, template, spelling));
        // Items of different types have no type together.
        else if (template.isArray())
            template.forEach(item -> requireFits(part, pointer, Json.array().add(item), target));
    }

    /** Reports each fixed value of another type than what it is compared with. It would never match, and nothing would say so. */
    @PluginApi
    public void requireComparable(Binding<JsonNode> value, List<Binding<JsonNode>> others) {
        StaticType given = typeOf(value, value.template());
        if (given instanceof StaticType.Constant) return;
        for (Binding<JsonNode> other : others) {
            JsonNode expected = other.template();
            if (Binding.isIn(expected)
                    || expected.isNull()
                    || BindingTarget.equalTo(expected).canTake(given)) continue;
            mistake(
                    other,
                    "The value is always %s, so it never equals %s. Write the case in the value's own type: 1 is not \"1\"."
                            .formatted(given.describe(), Json.quoted(expected)));
        }
    }

    /** For a value of a known type, such as what an action returns. */
    public void requireFits(Object part, StaticType type, BindingTarget target) {
        target.refusal(type, Json.NULL).ifPresent(why -> mistake(part, why));
    }

    /** What code returns. */
    public StaticType typeOf(Object part, Code code) {
        return CodeAnalysis.of(code, new NameTypes(this, findings, findings.placeOf(part))::of)
                .result();
    }

    /** @param kind with its article, such as "an action" */
    public void unique(List<? extends Named> things, String kind) {
        Set<String> taken = new HashSet<>();
        for (Named thing : things) {
            if (!taken.add(Texts.fold(thing.name())))
                problem(thing, "name", "There is already %s called %s.".formatted(kind, thing.name()));
        }
    }

    /** Checks a part and all that is inside it. */
    void walk(Object part) {
        switch (part) {
            case Binding<?> binding -> checkBinding(binding);
            case Typed declared -> checkDeclaration(declared);
            case List<?> _, Map<?, ?> _ -> Shapes.parts(part).forEach(this::walk);
            case java.lang.Record record -> walkRecord(record);
            default -> {}
        }
    }

    private void walkRecord(Object record) {
        DataClass about = switch (record) {
            case UsesDataSource on -> context.classOf(on.dataSource().name()).orElse(null);
            case UsesClass on ->
                context.catalog().schema().find(on.objectClass().name()).orElse(null);
            default -> subject;
        };
        List<Object> chain = record instanceof Node
                ? List.of(record)
                : Stream.concat(Stream.of(record), within.stream()).toList();
        var here = new Check(findings, context, about, chain);
        findings.checks().put(findings.placeOf(record), here);
        for (Setting setting : Shapes.settings(record.getClass())) {
            Object value = setting.valueIn(record);
            FlowContext inner = record instanceof AddsNames type
                    ? PluginFaults.guard(record, () -> type.contextOf(setting.key(), context), _ -> context)
                    : context;
            var inside = new Check(findings, inner, about, chain);
            if (record instanceof AddsNames)
                findings.checks().put(Json.pointer(findings.placeOf(record), setting.key()), inside);
            if (value != null) inside.walk(value);
            if (value instanceof DataSourceRef source && setting.component().isAnnotationPresent(OfFiles.class))
                source.requireFiles(inside);
            ResultType gives = setting.component().getAnnotation(ResultType.class);
            if (gives != null && value instanceof VariableRef variable) variable.checkHolds(gives, inside);
        }
        if (record instanceof Checked checked)
            PluginFaults.guardVoid(record, () -> checked.check(here), fault -> problem(record, fault.getMessage()));
    }

    private void checkBinding(Binding<?> binding) {
        Template.check(binding.template(), findings.placeOf(binding), names(), findings.problems());
        if (!Binding.isIn(binding.template())) return;
        revise(binding, new PropertyReads(this, findings, findings.placeOf(binding)).follow(binding.template()));
        BindingTarget.of(binding).ifPresent(target -> requireFits(binding, "", binding.template(), target));
    }

    /** Checks the properties that code reads, as for a binding. */
    public void checkReads(Object part, Code code) {
        revise(part, Json.of(new PropertyReads(this, findings, findings.placeOf(part)).follow(code)));
    }

    private void checkDeclaration(Typed declared) {
        String place = findings.placeOf(declared);
        String renamed =
                declared.objectClass() == null ? null : renames().classes().get(declared.objectClass());
        if (renamed != null) fillIn(declared, "class", Json.of(renamed));
        declared.checkDeclaration(place, findings.problems());
        context.catalog().schema().checkReference(declared, place, findings.problems());
        if (!declared.hasBoundDefault()) return;
        JsonNode fallback = requireNonNull(declared.defaultValue());
        // Defaults are worked out in order, so one that comes later has no value yet.
        List<String> names = new ArrayList<>(context.names());
        context.locals().declared().stream()
                .dropWhile(other -> !other.name().equals(declared.name()))
                .filter(other -> other instanceof Typed typed && typed.hasBoundDefault())
                .forEach(later -> names.remove(later.name()));
        Template.check(fallback, place + "/default", names, findings.problems());
        JsonNode followed = new PropertyReads(this, findings, place + "/default").follow(fallback);
        if (!followed.equals(fallback)) fillIn(declared, "default", followed);
        requireFits(declared, "/default", fallback, declared, ValueType.Spelling.EXACT);
    }
}
