package dev.sluice.script;

import static dev.sluice.script.StaticTypes.UNKNOWN;

import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The properties that code reads, noted as {@link TypeInference} meets them. */
final class PropertyReadLog {
    private final String body;
    private final AssignmentFinder assignments;
    private final List<CodeAnalysis.Read> reads = new ArrayList<>();
    private final List<CodeAnalysis.Read> texts = new ArrayList<>();
    private boolean computesNames;

    PropertyReadLog(String body, AssignmentFinder assignments) {
        this.body = body;
        this.assignments = assignments;
    }

    /**
     * Gives the property's type.
     *
     * @param end where the code that ends with the name does
     */
    StaticType read(StaticType owner, String name, int end, boolean isShorthand) {
        if (owner instanceof StaticType.Literal object
                && object.spread() != null
                && !object.properties().containsKey(name)) return read(UNKNOWN, name, end, isShorthand);
        int start = body.lastIndexOf(name, end - name.length());
        // Only a quote or parentheses may follow it. A name with escapes in it is not found there.
        if (start < 0 || !body.substring(start + name.length(), end).matches("['\"\\s)]*")) start = -1;
        reads.add(new CodeAnalysis.Read(owner, name, start, isShorthand, assignments.mayAdd(name)));
        if (assignments.sets(name)) return UNKNOWN;
        if (name.equals("length") && (owner.isText() || owner instanceof StaticType.ListOf))
            return new StaticType.Scalar(ValueType.of(Type.INTEGER));
        return switch (owner) {
            case StaticType.Declared object -> object.properties().getOrDefault(name, StaticTypes.EXTERNAL);
            case StaticType.Literal object -> object.properties().getOrDefault(name, UNKNOWN);
            default -> new StaticType.Unknown(owner.mayHoldObjects());
        };
    }

    void text(String literal) {
        texts.add(new CodeAnalysis.Read(UNKNOWN, literal, -1, false, true));
    }

    /** With t[name] in the code, any text in it may be a property's name. */
    void computedName() {
        computesNames = true;
    }

    /** From the last to the first. */
    List<CodeAnalysis.Read> all() {
        return Stream.concat(reads.stream(), computesNames ? texts.stream() : Stream.empty())
                .sorted(Comparator.comparingInt(CodeAnalysis.Read::start).reversed())
                .toList();
    }
}
