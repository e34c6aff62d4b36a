package dev.sluice.ui.form;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.select.Select;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.setting.ModelRef;
import dev.sluice.flow.setting.Ref;
import dev.sluice.flow.setting.ResultType;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A picker of the things that a setting can name. */
final class RefEditor {
    /** No name has a space in it. */
    private static final String NEW_VARIABLE = "New variable";

    private RefEditor() {}

    static List<String> choices(Class<?> ref, FieldContext spot) {
        return spot.edited()
                .checkAt(spot.place())
                .map(check -> Ref.blank(ref).choices(check))
                .orElse(List.of());
    }

    static Component of(Class<?> ref, FieldContext spot) {
        List<String> choices = choices(ref, spot);
        Optional<FlowContext> context = spot.edited().checkAt(spot.place()).map(Check::context);
        ResultType gives = spot.setting().component().getAnnotation(ResultType.class);
        if (gives == null) {
            Select<String> select = Editors.choice(spot, choices);
            if (ref == ModelRef.class)
                select.setItemLabelGenerator(name -> context.flatMap(new ModelRef(name)::in)
                        .map(model -> name + " · " + model.caption())
                        .orElse(name));
            return select;
        }
        Stream<String> fitting = choices.stream()
                .filter(name -> context.flatMap(new VariableRef(name)::in)
                        .filter(variable -> VariableRef.holds(variable, gives))
                        .isPresent());
        return Editors.choice(
                spot, Stream.concat(fitting, Stream.of(NEW_VARIABLE)).toList(), chosen -> {
                    if (chosen.equals(NEW_VARIABLE)) spot.edited().putNewVariable(spot.place(), gives);
                    else spot.edited().put(spot.place(), chosen.isEmpty() ? null : Json.of(chosen));
                    spot.form().rebuild(spot.place());
                });
    }
}
