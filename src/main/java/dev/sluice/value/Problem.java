package dev.sluice.value;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;

/**
 * What is wrong with a document, and where.
 *
 * @param path a JSON Pointer
 * @param code what the program goes by, so that a message can be reworded freely. It is neither stored nor sent
 * @param apiAdvice what to do about it, in the API's words. A screen leaves that out, and offers a button
 */
public record Problem(
        String path,
        String message,
        @JsonIgnore Code code,
        @JsonIgnore String apiAdvice) {
    public enum Code {
        GENERAL(""),
        /** The change would delete stored values. */
        NEEDS_DROP("drop"),
        /** The change may break something, such as a test. */
        NEEDS_FORCE("force"),
        /** A bundle of drafts differs from the live models or classes. */
        NEEDS_KEEP_LIVE("keepLive"),
        /** The installation lacks something that the change names. The change itself is sound. */
        MISSING(""),
        /** A flow has tests that a bundle's list lacks. */
        UNLISTED_TESTS(""),
        // A sheet can be read in more than one way, until the importer has said which.
        NEEDS_DATE_ORDER(""),
        NEEDS_DECIMAL_MARK(""),
        NEEDS_TIME_ZONE(""),
        NEEDS_ENCODING(""),
        NEEDS_SHEET(""),
        NEEDS_FOOTER(""),
        /** Another object has this value of a unique property. */
        TAKEN(""),
        /** A class no longer fits its table in a connected database. */
        TABLE_CHANGED(""),
        /** Someone else has changed it since the author read it. */
        STALE("");

        /** The API's option with which the change goes through.  */
        private final String option;

        Code(String option) {
            this.option = option;
        }

        /** Empty if there is none. */
        public String option() {
            return option;
        }
    }

    public Problem {
        // One that is read from JSON has no code.
        code = requireNonNullElse(code, Code.GENERAL);
        apiAdvice = requireNonNullElse(apiAdvice, "");
    }

    public Problem(String path, String message, Code code) {
        this(path, message, code, code.option.isEmpty() ? "" : "To go ahead, use %s=true.".formatted(code.option));
    }

    public Problem(String path, String message) {
        this(path, message, Code.GENERAL);
    }

    /** The same problem, in a larger document that has this one at that place. */
    public Problem under(String place) {
        return new Problem(place + path, message, code, apiAdvice);
    }

    /** With more that only programs are told. */
    public Problem advising(String more) {
        return new Problem(path, message, code, (more + " " + apiAdvice).strip());
    }

    /** As the API and the command line tell it. */
    public Problem withApiAdvice() {
        return apiAdvice.isEmpty() ? this : new Problem(path, message + " " + apiAdvice, code, "");
    }

    /** For a screen that doesn't have the document: the message, after the label of its field unless it opens by naming that. */
    public String inWords() {
        String field = fieldAt(path);
        String setting = settingAt(path);
        // Such as "Row 3, column customer: …"
        String opening = message.substring(0, Math.max(0, message.indexOf(": ")));
        boolean isNamed = Texts.fold(message).startsWith(Texts.fold(field))
                || message.startsWith(setting + " ")
                || opening.endsWith(" " + setting);
        return isNamed ? message : field + ": " + message;
    }

    /** The label of the last setting in a path. */
    public static String fieldAt(String path) {
        return Texts.label(settingAt(path));
    }

    private static String settingAt(String path) {
        String setting = path.replaceFirst("(/\\d+)++$", "");
        return setting.substring(setting.lastIndexOf('/') + 1)
                .replace("~1", "/")
                .replace("~0", "~");
    }

    public boolean isAtOrUnder(String place) {
        return path.equals(place) || path.startsWith(place + "/");
    }

    @Override
    public String toString() {
        return (path.isEmpty() ? "" : path.substring(1) + ": ") + withApiAdvice().message;
    }
}
