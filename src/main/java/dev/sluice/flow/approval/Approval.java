package dev.sluice.flow.approval;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Who has to agree before a call runs, from the least strict to the most. */
public enum Approval {
    NONE,
    REVIEW,
    PERSON;

    public boolean isBelow(Approval other) {
        return compareTo(other) < 0;
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
