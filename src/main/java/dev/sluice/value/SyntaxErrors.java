package dev.sluice.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.memory.Bytes;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;

/** Says where JSON or YAML is wrong, and what to do. A parser's own message only selects ours, so none of its words reach a user. */
public final class SyntaxErrors {
    /** @param ours may have $1 for what the pattern found in the document */
    private record Cause(Pattern theirs, String ours) {
        Cause(String theirs, String ours) {
            this(Pattern.compile(theirs, Pattern.DOTALL), ours);
        }
    }

    private static final String VALUES =
            "A value is a text in double quotes, a number, true, false, null, a list or an object.";
    private static final Cause TOO_DEEP =
            new Cause("^Document nesting depth.*allowed \\((\\d+)", "It can be nested at most $1 deep.");
    private static final Cause LONG_NUMBER =
            new Cause("^Number value length.*allowed \\((\\d+)", "A number can have at most $1 digits.");

    /** The first that matches counts. */
    private static final List<Cause> OF_JSON = List.of(
            new Cause("^Duplicate Object property \"(.{0,60}).*\"", "The key \"$1\" is there twice. Remove one."),
            TOO_DEEP,
            LONG_NUMBER,
            new Cause("^Name length.*allowed \\((\\d+)", "A key can have at most $1 characters."),
            new Cause(
                    "^Non-standard token '([^']{1,20})",
                    "JSON has no $1. Write a number, null, or a text in double quotes."),
            new Cause("^Unrecognized token '([^']{1,40})", "$1 is not a value. " + VALUES),
            new Cause(
                    "^Unexpected end-of-input",
                    "It ends too soon. See that all of it is there, and that each quote and bracket is closed."),
            new Cause(
                    "^Trailing token|root-level values|no open \\w+ to close",
                    "More follows the end of the document. Remove that, or put several values in a list."),
            new Cause("^Unexpected close marker '(.)': expected '(.)'", "There is a $1 where a $2 must come first."),
            new Cause("^Unexpected character \\('[/#]'", "JSON has no comments. Remove this one."),
            new Cause("^Unexpected character \\('['‘’“”]'", "Texts and keys need straight double quotes (\")."),
            new Cause("^Unexpected character \\('-'.*follow minus sign", "This looks like YAML. Send JSON."),
            new Cause(
                    "numeric value",
                    "Write a number like 12, -0.5 or 1e6, with no plus sign or leading zero, or put it in double quotes."),
            new Cause(
                    "^Unexpected character \\('}'.*double-quote|^Unexpected character \\('[],]'.*(value|double-quote)",
                    "There is a comma too many, or a value is missing."),
            new Cause("double-quote to start", "A key needs double quotes around it."),
            new Cause("expecting a colon", "A colon is missing after the key."),
            new Cause(
                    "expecting comma",
                    "A comma is missing before this, or a quote inside a text is not written as \\\\\"."),
            new Cause(
                    "^Illegal unquoted character",
                    "A text has a line break or a tab in it, or lacks its closing quote. Write those as \\\\n and \\\\t."),
            new Cause(
                    "character escape",
                    "A backslash in a text starts an escape, such as \\\\n or \\\\u00e9. Write a backslash itself as two."),
            new Cause("surrogate", "An escape stands for only half a character. Write the character itself."),
            // Also what it says of a good character, such as a curly quote, outside a text.
            new Cause(
                    "^Invalid UTF-8|^Illegal character",
                    "This character can only be inside a text. Use straight double quotes (\") and ordinary spaces."),
            new Cause("^Unexpected character \\('(.)'", "A value can't start with $1. " + VALUES));

    private static final List<Cause> OF_YAML = List.of(
            TOO_DEEP,
            LONG_NUMBER,
            new Cause(
                    "^mapping values are not allowed",
                    "A value with a colon in it needs quotes, or this line is indented too far."),
            new Cause("\\(TAB\\)", "Indent with spaces, not tabs."),
            new Cause("^found character '(.)' that cannot start", "A value that starts with $1 needs quotes."),
            new Cause(
                    "end of stream|<stream end>",
                    "It ends too soon. See that all of it is there, and that each quote and bracket is closed."),
            new Cause(
                    "^expected <block end>",
                    "This is not indented like the lines that it belongs with, or it follows a closing quote."),
            new Cause("^could not find expected ':'", "The key before this needs a colon and a space after it."),
            new Cause("escape", "In double quotes, write a backslash as two."),
            new Cause("^special characters", "It has a control character in it. Remove that."),
            new Cause("alias", "A value that starts with * needs quotes, unless it names an anchor above it."),
            new Cause("^Trailing token", "A second document starts here. Send one."),
            new Cause("^Malformed numeric", "This number can't be kept. Put it in quotes."),
            new Cause(
                    "^Expected a property name",
                    "A key must be a text. A value that starts with { or [ needs quotes."));

    private SyntaxErrors() {}

    static Failure ofJson(JacksonException error, Bytes document) {
        String said = requireNonNullElse(error.getOriginalMessage(), "");
        String start = "This is not JSON%s: ".formatted(place(error.getLocation(), 0));
        if ((said.startsWith("Invalid UTF-") || said.contains("UCS-4")) && !isUtf8(document))
            return new Failure(
                    Failure.MALFORMED,
                    List.of(new Problem(
                            "",
                            start + "It is not UTF-8. Save the file as UTF-8.",
                            Problem.Code.GENERAL,
                            "Or say what it is, such as encoding=windows-1252.")));
        return new Failure(
                Failure.MALFORMED, start + cause(OF_JSON, said).orElse("Something is out of place here. " + VALUES));
    }

    /**
     * The place and the cause, to follow words such as "This is not YAML".
     *
     * @param linesBefore how many lines of the file come before the YAML
     */
    public static String ofYaml(JacksonException error, int linesBefore) {
        String said = error.getOriginalMessage();
        String place = place(error.getLocation(), linesBefore);
        if (error.getCause() instanceof MarkedYamlEngineException marked) {
            said = marked.getProblem();
            place = marked.getProblemMark()
                    .map(mark -> place(linesBefore + mark.getLine() + 1, mark.getColumn() + 1))
                    .orElse(place);
        }
        return "%s: %s"
                .formatted(
                        place,
                        cause(OF_YAML, requireNonNullElse(said, ""))
                                .orElse(
                                        "Check the indentation here, and put quotes around a value with punctuation in it."));
    }

    private static Optional<String> cause(List<Cause> causes, String said) {
        String start = Texts.head(said, 60_000);
        for (Cause cause : causes) {
            Matcher found = cause.theirs().matcher(start);
            if (!found.find()) continue;
            var ours = new StringBuilder();
            found.appendReplacement(ours, cause.ours());
            return Optional.of(ours.substring(found.start()));
        }
        return Optional.empty();
    }

    private static String place(@Nullable TokenStreamLocation at, int linesBefore) {
        return at == null || at.getLineNr() < 1 ? "" : place(linesBefore + at.getLineNr(), at.getColumnNr());
    }

    private static String place(int line, int column) {
        return String.format(Locale.ROOT, " (line %d, column %d)", line, column);
    }

    private static boolean isUtf8(Bytes document) {
        try (var text = new InputStreamReader(document.open(), UTF_8.newDecoder())) {
            text.transferTo(Writer.nullWriter());
            return true;
        } catch (IOException _) {
            return false;
        }
    }
}
