package dev.sluice.flow.variable;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.classes.MessageClass;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.setting.ClassRef;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Key;
import dev.sluice.value.shape.Name;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A list of objects in memory, and the only way from a flow to the database: read into it, change it, persist it. */
public record DataSource(
        @Name String name,
        @Nullable String label,

        @Help("Agents read this when the data source is one of their tools.") @EditedAs(Control.TEXT_AREA) @Nullable
        String description,

        @Key("class") ClassRef objectClass,

        @Help("The caller can pass objects in, like a param.")
        boolean input,

        @Help("Sends each change to whoever is following the run.")
        boolean streamable)
        implements Named, Checked {
    /** As people are told of it, inside a sentence. */
    public String title() {
        return requireNonNullElse(label, Texts.label(name).toLowerCase(Locale.ROOT));
    }

    @Override
    public void check(Check check) {
        if (streamable && objectClass.name().equals(MessageClass.NAME))
            check.problem(
                    this,
                    "streamable",
                    "Messages can't be streamed, as they hold what their agents' tools saw. A chat sends them by itself.");
    }

    /** An input is given as the ids of its objects. */
    public Param asParam() {
        return new Param(
                name,
                null,
                description,
                Type.REFERENCE,
                true,
                List.of(),
                objectClass.name(),
                null,
                null,
                false,
                null,
                false,
                false);
    }
}
