package dev.sluice.flow.approval;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.setting.AddsNames;
import dev.sluice.script.CodeAnalysis;
import dev.sluice.script.StaticType;
import dev.sluice.script.StaticTypes;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Help;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A condition that is checked before each tool call. A rule that can't be evaluated blocks the call. */
public record Rule(
        @Help(
                "Sees the action's names and $call: its name, its input, and the previous calls to this tool that were let through.")
        Binding<Boolean> when,

        @Help("block outranks ask, which asks a person. tag only marks the call in the run log.")
        Effect effect,

        @Help("What the model is told, what the person is asked, or the tag.") @Nullable
        Binding<String> message)
        implements AddsNames {
    public static final String CALL = "$call";

    public static final String INPUT = CALL + ".input";

    public enum Effect {
        BLOCK,
        ASK,
        TAG;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * The type of {@code $call}. An empty argument means that this part is known only at run time.
     *
     * @param objectClass the class whose properties are among the arguments
     */
    public static StaticType callType(
            Optional<List<String>> functions, Optional<List<String>> arguments, Optional<String> objectClass) {
        Map<String, StaticType> call = new LinkedHashMap<>();
        call.put(
                "name",
                functions
                        .<StaticType>map(
                                names -> new StaticType.Scalar(new ValueType(Type.ENUM, false, names, null, null)))
                        .orElse(StaticTypes.TEXT));
        call.put(
                "input",
                arguments
                        .<StaticType>map(names -> {
                            Map<String, StaticType> input = new LinkedHashMap<>();
                            names.forEach(name -> input.put(name, StaticTypes.EXTERNAL));
                            return new StaticType.Declared(INPUT, objectClass.orElse(null), input);
                        })
                        .orElse(StaticTypes.EXTERNAL));
        call.put(
                "previous",
                new StaticType.ListOf(new StaticType.Declared("An earlier call", null, new LinkedHashMap<>(call))));
        return new StaticType.Declared(CALL, null, call);
    }

    /** Why a comparison of {@code $call.name} with fixed text never holds, if one doesn't. */
    public static Optional<String> unknownFunction(CodeAnalysis analysis, StaticType call) {
        return call instanceof StaticType.Declared declared
                        && declared.properties().get("name") instanceof StaticType.Scalar name
                ? analysis.comparisons().stream()
                        .filter(one -> one.compared().equals(name)
                                && !name.type().values().contains(one.text()))
                        .findFirst()
                        .map(one -> "No function here is called %s. %s"
                                .formatted(
                                        Json.quoted(one.text()),
                                        Texts.choices(name.type().values())))
                : Optional.empty();
    }

    @Override
    public FlowContext contextOf(String setting, FlowContext outer) {
        return outer.adding(CALL);
    }
}
