package dev.sluice.data.sql;

import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/**
 * A query as it was written. The parser gets it without comments, and with a number in place of each quoted text and name, as the parser's
 * rules for those are no database's.
 */
final class QueryText {
    private static final int MAX_NESTING = 30;
    private static final int PARSE_SECONDS = 2;
    private static final Pattern NUMBERED = Pattern.compile("(['\"])(\\d{1,5})\\1");
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}_]*");

    /** The parser reserves these for other databases. */
    private static final Set<String> NAMES = Set.copyOf(Texts.words("""
            absent check constraint csv errors excludes extend fbv final force foreign import includes minus nocycle output pivot
            preferring prewhere prior returns sample script semi settings statement unpivot use verify"""));

    private final String written;
    private final Dialect dialect;
    private final List<String> quoted = new ArrayList<>();
    private final StringBuilder plain = new StringBuilder();
    private int at;
    private int depth;

    QueryText(String written, Dialect dialect) {
        if (written.length() > SqlQuery.MAX_LENGTH)
            throw Failure.limit(
                    "A query can have at most %s.".formatted(Texts.count(SqlQuery.MAX_LENGTH, "character")));
        this.written = written;
        this.dialect = dialect;
        while (at < written.length()) next();
    }

    private void next() {
        char c = written.charAt(at);
        Matcher word = WORD.matcher(written).region(at, written.length());
        if (written.startsWith("--", at) || (c == '#' && dialect != Dialect.POSTGRESQL)) skipPast("\n");
        else if (written.startsWith("/*", at)) skipPast("*/");
        else if (c == '\'') number('\'', quotedBy(c, dialect != Dialect.POSTGRESQL));
        else if (c == '"' || c == '`') number('"', quotedBy(c, false));
        else if (written.regionMatches(true, at, "E'", 0, 2)) {
            at++;
            number('\'', quotedBy('\'', true));
        } else if (word.lookingAt()) {
            at = word.end();
            boolean isAfterDot = word.start() > 0 && written.charAt(word.start() - 1) == '.' && !Character.isDigit(c);
            if (isAfterDot || (NAMES.contains(Texts.fold(word.group())) && !written.startsWith(":", word.start() - 1)))
                number('"', word.group());
            else plain.append(word.group());
        } else sign(c);
    }

    private void sign(char c) {
        if (c == '$' || c == '\\' || written.startsWith("//", at))
            throw Failure.validation("%s has no meaning here. Text goes in single quotes.".formatted(c));
        if (c == '(' || c == '[') depth++;
        if (c == ')' || c == ']') depth--;
        if (depth > MAX_NESTING) throw Failure.limit("Brackets can nest at most %d deep.".formatted(MAX_NESTING));
        plain.append(Character.isWhitespace(c) || Character.isSpaceChar(c) ? ' ' : c);
        at++;
    }

    private void skipPast(String end) {
        int found = written.indexOf(end, at + (end.length() == 1 ? 1 : 2));
        if (found < 0 && end.length() > 1) throw Failure.validation("A comment is not closed with */.");
        at = found < 0 ? written.length() : found + end.length();
        plain.append(' ');
    }

    private String quotedBy(char quote, boolean hasEscapes) {
        var value = new StringBuilder();
        for (at++; at < written.length(); ) {
            char c = written.charAt(at++);
            boolean hasMore = at < written.length();
            if (c == '\\' && hasEscapes && hasMore) value.append(escaped(written.charAt(at++)));
            else if (c != quote) value.append(c);
            else if (hasMore && written.charAt(at) == quote) value.append(written.charAt(at++));
            else return value.toString();
        }
        throw Failure.validation("A closing %s is missing.".formatted(quote));
    }

    private String escaped(char c) {
        int known = "ntrb".indexOf(c);
        if (known >= 0) return "\n\t\r\b".substring(known, known + 1);
        if (Character.isDigit(c) || (dialect == Dialect.POSTGRESQL ? "xuUf" : "Z").indexOf(c) >= 0)
            throw Failure.validation("The escape \\%s is not supported. Write the character itself.".formatted(c));
        // MySQL keeps these two for LIKE.
        return dialect != Dialect.POSTGRESQL && (c == '%' || c == '_') ? "\\" + c : String.valueOf(c);
    }

    private void number(char quote, String value) {
        plain.append(quote).append(quoted.size()).append(quote).append(quote == '\'' ? " " : "");
        quoted.add(value);
    }

    /** A name or a text that the parser gives, as it was meant. */
    String meant(String parsed) {
        Matcher numbered = NUMBERED.matcher(parsed);
        return numbered.matches() ? quoted.get(Integer.parseInt(numbered.group(2))) : parsed;
    }

    /** A part of the query, for a message. */
    String quote(Object parsed) {
        return Texts.shorten(
                NUMBERED.matcher(parsed.toString())
                        .replaceAll(found ->
                                Matcher.quoteReplacement(found.group(1) + meant(found.group()) + found.group(1)))
                        .strip(),
                80);
    }

    Select parse() {
        String statement = plain.toString().strip().replaceFirst(";[; ]*+$", "");
        if (statement.contains(";")) throw Failure.validation("Send one statement at a time.");
        if (!statement.matches("(?is)[( ]*+(select|with)\\b.*")) throw onlySelect();
        CCJSqlParser parser = CCJSqlParserUtil.newParser(statement).withAllowComplexParsing(true);
        // The parser looks at this flag as it goes, so it needs no thread of its own.
        var finished = new CompletableFuture<Boolean>().orTimeout(PARSE_SECONDS, TimeUnit.SECONDS);
        var _ = finished.exceptionally(_ -> parser.interrupted = true);
        try {
            Object parsed = parser.Statement();
            if (parser.interrupted) throw tooComplex();
            if (parsed instanceof Select select) return select;
            throw onlySelect();
        } catch (ParseException wrong) {
            throw parser.interrupted ? tooComplex() : unreadable(statement, wrong.currentToken);
        } catch (StackOverflowError _) {
            throw tooComplex();
        } catch (Failure refused) {
            throw refused;
        } catch (RuntimeException _) {
            throw unreadable(statement, parser.token);
        } finally {
            finished.complete(true);
        }
    }

    private Failure unreadable(String statement, @Nullable Token last) {
        int from = last == null ? 0 : Math.clamp(last.beginColumn - 1, 0, statement.length());
        return Failure.validation(
                "The query can't be read at: %s\nCheck the syntax there, and put a name that is a keyword in quotes, as in %s."
                        .formatted(quote(statement.substring(from)), dialect.quoted("order")));
    }

    private static Failure onlySelect() {
        return Failure.validation("A query must be one SELECT, which may begin with WITH. It can only read.");
    }

    private static Failure tooComplex() {
        return Failure.limit("The query is too complex to read. Nest fewer expressions.");
    }
}
