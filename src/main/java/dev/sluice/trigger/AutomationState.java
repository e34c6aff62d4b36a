package dev.sluice.trigger;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.stream.Stream;

/** How an automation stands. */
public enum AutomationState {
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

    /** One that can't be read is off, until an editor turns it on. */
    static AutomationState of(String stored) {
        return Stream.of(values())
                .filter(state -> state.toString().equals(stored))
                .findFirst()
                .orElse(DISABLED);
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
