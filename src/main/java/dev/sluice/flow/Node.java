package dev.sluice.flow;

import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.value.Failure;
import dev.sluice.value.PluginFaults;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Flat;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Kinds;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node of an action's tree: what every node has, and its type with that type's own settings. */
public record Node(
        String id,
        @Nullable String label,
        @EditedAs(Control.TEXT_AREA) @Nullable String note,

        @Help("A disabled node is skipped, with all that is inside it.")
        boolean disabled,

        @Flat NodeType type)
        implements Checked {

    static final Pattern ID = Pattern.compile("[\\p{L}\\p{M}\\p{N}_-]{1,64}");

    /** All that is in a value, in the order it is written, but for disabled nodes and what is in them. */
    public static Stream<Object> enabledParts(Object value) {
        return value instanceof Node node && node.disabled()
                ? Stream.empty()
                : Stream.concat(Stream.of(value), Shapes.parts(value).stream().flatMap(Node::enabledParts));
    }

    public Kind kind() {
        return Kinds.kind(type.getClass());
    }

    public String title() {
        return label != null && !label.isBlank() ? label : Kinds.label(kind());
    }

    /** Like {@link #lanes} and {@link #needsLoop}, it keeps a plug-in's fault from taking the whole screen with it. */
    public String summary() {
        return PluginFaults.guard(type, type::summary, Failure::getMessage);
    }

    public List<NodeType.Lane> lanes() {
        return PluginFaults.guard(type, () -> List.copyOf(type.lanes()), _ -> List.of());
    }

    public boolean needsLoop() {
        return PluginFaults.guard(type, type::needsLoop, _ -> false);
    }

    @Override
    public void check(Check check) {
        if (needsLoop() && !check.context().inLoop()) check.problem(this, "This works only inside a loop.");
        if (!ID.matcher(id).matches()) check.problem(this, "id", "An id is 1 to 64 letters, digits, _ or -.");
    }
}
