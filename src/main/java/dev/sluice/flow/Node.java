package dev.sluice.flow;

import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.value.shape.Flat;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Kinds;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One node of an action's tree: what every node has, and its type with that type's own settings. */
public record Node(
        String id,
        @Nullable String label,
        @Nullable String note,

        @Help("A disabled node is skipped, with all that is inside it.")
        boolean disabled,

        @Flat NodeType type)
        implements Checked {

    private static final Pattern ID = Pattern.compile("[\\p{L}\\p{M}\\p{N}_-]{1,64}");

    public Kind kind() {
        return Kinds.kind(type.getClass());
    }

    public String title() {
        return label != null && !label.isBlank() ? label : Kinds.label(kind());
    }

    @Override
    public void check(Check check) {
        if (type.needsLoop() && !check.context().inLoop()) check.problem(this, "This works only inside a loop.");
        if (!ID.matcher(id).matches()) check.problem(this, "id", "An id is 1 to 64 letters, digits, _ or -.");
    }
}
