package dev.sluice.flow.setting;

import dev.sluice.data.NewValues;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.check.BindingTarget;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.ExpectedLabels;
import dev.sluice.script.StaticType;
import dev.sluice.script.Template;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Inline;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Values for an object's properties, or a list of such, with bindings. */
@Inline
public record PropertyValues(@Default("{}") Binding<JsonNode> json) implements Checked {

    /** A node whose values change objects, and so can add to their numbers. */
    public interface Updating {}

    @Override
    public void check(Check check) {
        check.subject().ifPresent(dataClass -> {
            check.revise(this, check.renames().followValues(json.template(), dataClass));
            var problems = new Problems();
            JsonNode template = json.template();
            if (!template.isArray()) checkOne(template, dataClass, "", problems);
            for (int i = 0; template.isArray() && i < template.size(); i++)
                checkOne(template.get(i), dataClass, "/" + i, problems);
            check.catching(this, () -> problems.throwAs(Failure.VALIDATION));
            if (!problems.list().isEmpty()) return;
            warnOfStrangers(dataClass, check);
            for (int i = 0; i < Json.items(template).size(); i++)
                checkBindings(
                        template.isArray() ? template.get(i) : template,
                        template.isArray() ? "/" + i : "",
                        dataClass,
                        check);
            for (JsonNode one : Json.items(template)) {
                ObjectNode literal = Json.object();
                one.forEachEntry((name, value) -> literal.set(name, value));
                literal.removeIf(Binding::isIn);
                check.foreseeing(this, () -> {
                    if (check.enclosing(Updating.class).isPresent())
                        NewValues.accept(dataClass, literal, ValueType.Spelling.EXACT);
                    else dataClass.accept(literal, ValueType.Spelling.EXACT);
                });
            }
        });
    }

    private void warnOfStrangers(DataClass dataClass, Check check) {
        dataClass.definition().properties().stream()
                .filter(Property::trusted)
                .filter(property -> Json.items(json.template()).stream()
                        .flatMap(one -> Template.expressionsIn(one.isObject() ? one.path(property.name()) : one))
                        .anyMatch(expression -> ExpectedLabels.isFromAStranger(check.context(), expression)))
                .forEach(property -> check.warning(
                        this,
                        "%s.%s is trusted, and here a stranger can write it. Agents may then send to whatever they put there."
                                .formatted(dataClass.name(), property.name())));
    }

    private void checkBindings(JsonNode values, String pointer, DataClass dataClass, Check check) {
        if (Binding.isBound(values)) {
            check.requireFits(
                    this,
                    pointer,
                    values,
                    BindingTarget.of("values must be an object of properties", JsonNode::isContainer));
            StaticType type = check.typeOf(this, values);
            if ((type instanceof StaticType.ListOf ? type.item() : type) instanceof StaticType.Literal object)
                object.properties()
                        .forEach((name, value) -> check.foreseeing(
                                this, () -> check.requireFits(this, value, target(dataClass.writable(name), check))));
        }
        values.forEachEntry((name, value) -> {
            Property property = dataClass.writable(name);
            boolean adds = check.enclosing(Updating.class).isPresent() && NewValues.isAdd(property, value);
            if (Binding.isIn(value))
                check.requireFits(
                        this,
                        Json.pointer(pointer, name),
                        adds ? value.get(NewValues.ADD) : value,
                        target(property, check));
        });
    }

    private static BindingTarget target(Property property, Check check) {
        BindingTarget plain = BindingTarget.of(property, ValueType.Spelling.EXACT);
        if (check.enclosing(Updating.class).isEmpty() || !NewValues.canAddTo(property)) return plain;
        return BindingTarget.of(plain.needs(), value -> value.isNumber() || value.isObject());
    }

    public void requireOne(Check check) {
        if (json.template().isArray()) check.problem(this, "This must be one object of properties and their values.");
    }

    private static void checkOne(JsonNode values, DataClass dataClass, String place, Problems problems) {
        if (!values.isObject() && !Binding.isBound(values))
            problems.add(place, "This must be an object of properties and their values.");
        values.propertyNames()
                .forEach(name -> problems.catching(Json.pointer(place, name), () -> dataClass.writable(name)));
    }
}
