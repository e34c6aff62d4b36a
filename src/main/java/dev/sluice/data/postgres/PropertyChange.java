package dev.sluice.data.postgres;

import dev.sluice.data.classes.Property;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One property of a changed class, before and after.
 *
 * @param place where it is in the bundle
 * @param was null for a new property
 */
record PropertyChange(String place, @Nullable Property was, Property now, String oldColumn, String column) {
    boolean converts() {
        return !oldColumn.equals(column);
    }

    /** A new or converted column has no constraints yet. */
    boolean had(Predicate<Property> flag) {
        return was != null && !converts() && flag.test(was);
    }

    boolean gains(Predicate<Property> flag) {
        return flag.test(now) && !had(flag);
    }
}
