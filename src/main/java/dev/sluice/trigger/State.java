package dev.sluice.trigger;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** How an automation stands. */
public enum State {
    /** Its trigger is not published. */
    DRAFT,
    IDLE,
    /** Idle, with a run under way. It is never stored. */
    RUNNING,
    PAUSED,
    /** Turned off, by hand or by its failures. */
    DISABLED,
    /** Off for good. */
    ARCHIVED;

    static State of(String stored) {
        return valueOf(stored.toUpperCase(Locale.ROOT));
    }

    public boolean isOn() {
        return this == IDLE || this == RUNNING;
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
