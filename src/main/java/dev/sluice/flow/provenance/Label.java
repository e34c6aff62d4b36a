package dev.sluice.flow.provenance;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/**
 * What is known of where some text comes from. This is a stored format.
 *
 * @param isPrivate it comes from a class, a file, memory or something with credentials
 */
public record Label(Trust trust, @JsonProperty("private") boolean isPrivate) {
    public static final Label VOUCHED = new Label(Trust.VOUCHED, false);
    public static final Label NEUTRAL = new Label(Trust.NEUTRAL, false);
    public static final Label OUTSIDE = new Label(Trust.OUTSIDE, false);
    public static final Label PRIVATE = new Label(Trust.OUTSIDE, true);

    public Label {
        requireNonNull(trust);
    }

    /** From the most trusted to the least. */
    public enum Trust {
        VOUCHED,
        /** Sluice's own words, or those of the model that called. It vouches for nothing, and is no outside text. */
        NEUTRAL,
        OUTSIDE;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** That of text which is made from both. */
    public Label and(Label other) {
        return new Label(trust.compareTo(other.trust) < 0 ? other.trust : trust, isPrivate || other.isPrivate);
    }

    @JsonIgnore
    public boolean isVouched() {
        return trust == Trust.VOUCHED;
    }

    @JsonIgnore
    public boolean isOutside() {
        return trust == Trust.OUTSIDE;
    }
}
