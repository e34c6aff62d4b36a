package dev.sluice.value;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The kinds of thing that a bundle lists. */
public enum BundlePart {
    MODEL,
    CLASS,
    FLOW;

    /** The key of their list in a bundle. */
    public String list() {
        return this == CLASS ? "classes" : this + "s";
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
