package dev.sluice.value;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;

/**
 * What is wrong with a document, and where.
 *
 * @param path a JSON Pointer
 * @param code what the program goes by, so that a message can be reworded freely. It is neither stored nor sent
 */
public record Problem(
        String path, String message, @JsonIgnore Code code) {
    public enum Code {
        GENERAL,
        /** The change would delete stored values, and goes through with the option drop. */
        NEEDS_DROP,
        /** The change may break something, such as a test, and goes through with the option force. */
        NEEDS_FORCE,
        /** A bundle of drafts differs from the live models or classes, and goes through with the option keepLive. */
        NEEDS_KEEP_LIVE
    }

    public Problem {
        // One that is read from JSON has no code.
        code = requireNonNullElse(code, Code.GENERAL);
    }

    public Problem(String path, String message) {
        this(path, message, Code.GENERAL);
    }

    /** The same problem, in a larger document that has this one at that place. */
    public Problem under(String place) {
        return new Problem(place + path, message, code);
    }

    public boolean isAtOrUnder(String place) {
        return path.equals(place) || path.startsWith(place + "/");
    }

    @Override
    public String toString() {
        return path.isEmpty() ? message : path.substring(1) + ": " + message;
    }
}
