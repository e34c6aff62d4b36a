package dev.sluice.flow.variable;

import dev.sluice.data.NewValues;
import dev.sluice.data.Write;
import dev.sluice.data.classes.DataClass;
import dev.sluice.value.Json;
import java.util.Collection;
import java.util.Locale;
import tools.jackson.databind.JsonNode;

/** What a save does where someone else has changed a property since the run read it. */
public enum OnConflict {
    FAIL,
    OVERWRITE;

    public static final String HELP =
            "If someone else has changed a property since this run read it: fail with a conflict, or overwrite it so that the last write wins.";

    /** Those values that must still be stored for the save to go ahead. */
    public JsonNode expected(TrackedObject tracked, Collection<String> properties) {
        return this == FAIL ? tracked.read(properties) : Json.object();
    }

    /** The write that saves what is pending of a stored object. */
    public Write.Update update(DataClass dataClass, TrackedObject tracked) {
        NewValues values = tracked.newValues();
        return new Write.Update(
                dataClass, tracked.id(), values, expected(tracked, values.set().propertyNames()), tracked.content());
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
