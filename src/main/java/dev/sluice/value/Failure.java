package dev.sluice.value;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Something that can't be done, with a code that flows catch by and that the API turns into a status. */
@PluginApi(partly = true)
public final class Failure extends RuntimeException {
    /** A setting is wrong. */
    @PluginApi
    public static final String CONFIGURATION = "configuration";

    public static final String EXPRESSION = "expression";
    /** A value is wrong. */
    @PluginApi
    public static final String VALIDATION = "validation";

    public static final String PERMISSION = "permission";
    public static final String CONFLICT = "conflict";
    /** Another server failed or refused. */
    @PluginApi
    public static final String HTTP = "http";

    /** A connected database can't be reached, or refuses Sluice. */
    public static final String DATABASE = "database";

    public static final String MODEL = "model";
    /** A limit was reached. */
    @PluginApi
    public static final String LIMIT = "limit";

    public static final String DENIED = "denied";
    public static final String OUTCOME_UNKNOWN = "outcome_unknown";
    public static final String TIMEOUT = "timeout";
    public static final String STALLED = "stalled";
    public static final String UNAUTHENTICATED = "unauthenticated";
    public static final String WRONG_METHOD = "wrong_method";
    public static final String NOT_FOUND = "not_found";
    public static final String MALFORMED = "malformed";
    public static final String TOO_LARGE = "too_large";
    public static final String GONE = "gone";
    public static final String PRECONDITION_FAILED = "precondition_failed";

    /** There is more work than the server, or a rate limit, takes now. Its details are the seconds to wait. */
    public static final String BUSY = "busy";

    /** The server is stopping, or has lost its database. */
    public static final String UNAVAILABLE = "unavailable";
    /** A fault of ours. Its cause is in the server's log. */
    public static final String INTERNAL = "internal";

    /** A plug-in's code threw something other than a failure. */
    public static final String PLUGIN = "plugin";

    private static final long serialVersionUID = 1L;

    /**
     * A failure as it is stored and shown.
     *
     * @param status what an HTTP trigger answers with, if a throw node said so
     * @param passingMs set if the step may succeed later and is safe to retry: the least time to wait first
     */
    @PluginApi(partly = true)
    public record Info(
            String code,
            String message,
            @Nullable String node,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable @PluginApi
            JsonNode details,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Integer status,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Long passingMs) {

        /** A failure with every detail. Only the code and the message are needed. */
        @PluginApi
        public Info(
                String code,
                String message,
                @Nullable String node,
                @Nullable JsonNode details,
                @Nullable Integer status) {
            this(code, message, node, details, status, null);
        }

        public Info withoutDetails() {
            return new Info(code, message, node, null, status);
        }
    }

    private final transient Info info;
    private final transient List<Problem> problems;

    /** The code is one of the constants here, or a word of your own. */
    @PluginApi
    public Failure(String code, String message) {
        this(new Info(code, message, null, null, null));
    }

    /** A failure that a step has returned as its result. */
    @PluginApi
    public Failure(Info info) {
        this(info, List.of());
    }

    public Failure(String code, List<Problem> problems) {
        this(new Info(code, summary(problems), null, null, null), problems);
    }

    private Failure(Info info, List<Problem> problems) {
        // A failure is an answer, not a bug, so a stack trace would only cost time.
        super(info.message(), null, false, false);
        this.info = info;
        this.problems = List.copyOf(problems);
    }

    private static String summary(List<Problem> problems) {
        String first = problems.stream().limit(5).map(Problem::toString).collect(joining(" "));
        return problems.size() > 5 ? "%s And %d more.".formatted(first, problems.size() - 5) : first;
    }

    /** A failure with the code {@code validation}. */
    @PluginApi
    public static Failure validation(String message) {
        return new Failure(VALIDATION, message);
    }

    /** @param path a JSON Pointer to the value that is wrong */
    public static Failure validationAt(String path, String message) {
        return new Failure(VALIDATION, List.of(new Problem(path, message)));
    }

    public static Failure configuration(String message) {
        return new Failure(CONFIGURATION, message);
    }

    /** The result of the work, or empty if it throws a failure. */
    public static <T> Optional<T> attempt(Supplier<T> work) {
        try {
            return Optional.of(work.get());
        } catch (Failure _) {
            return Optional.empty();
        }
    }

    public static Failure permission(String message) {
        return new Failure(PERMISSION, message);
    }

    public static Failure conflict(String message) {
        return new Failure(CONFLICT, message);
    }

    public static Failure stale() {
        return new Failure(
                CONFLICT,
                List.of(new Problem(
                        "", "Not saved. Someone else has changed this since you opened it.", Problem.Code.STALE)));
    }

    /** A conflict that its author may overrule. */
    public static Failure unlessForced(String message) {
        return new Failure(CONFLICT, List.of(new Problem("", message, Problem.Code.NEEDS_FORCE)));
    }

    /** A failure with the code {@code limit}. */
    @PluginApi
    public static Failure limit(String message) {
        return new Failure(LIMIT, message);
    }

    public static Failure busy(String message, Duration wait) {
        return new Failure(new Info(BUSY, message, null, Json.of(Math.ceilDiv(wait.toMillis(), 1_000)), null));
    }

    public static Failure notFound(String kind, Object name) {
        return new Failure(NOT_FOUND, "There is no %s %s.".formatted(kind, Json.quoted(name.toString())));
    }

    /** The same failure attributed to a node, unless an inner node is named already. */
    public Failure in(String node) {
        return info.node() != null
                ? this
                : new Failure(new Info(info.code(), info.message(), node, info.details(), info.status()), problems);
    }

    public Failure saying(String message) {
        return new Failure(
                new Info(info.code(), message, info.node(), info.details(), info.status(), info.passingMs()));
    }

    /** The same failure for programs, which a screen tells in these words. */
    public Failure shownAs(String words) {
        return new Failure(info, List.of(new Problem("", words)));
    }

    public Failure retryable(boolean retryable) {
        return retryable(retryable, Duration.ZERO);
    }

    public Failure retryable(boolean retryable, Duration pause) {
        return new Failure(
                new Info(
                        info.code(),
                        info.message(),
                        info.node(),
                        info.details(),
                        info.status(),
                        retryable ? Math.max(0, pause.toMillis()) : null),
                problems);
    }

    /** As it is stored and shown. */
    @PluginApi
    public Info info() {
        return info;
    }

    /** What a flow sees as {@code $error.code}. */
    @PluginApi
    public String code() {
        return info.code();
    }

    /** Its first few problems as a screen tells them, without their paths. */
    public List<String> reasons() {
        return problems.isEmpty()
                ? List.of(getMessage())
                : problems.stream().limit(5).map(Problem::inWords).toList();
    }

    /** Its {@link #reasons} as one text. {@link #getMessage} is for programs. */
    public String inWords() {
        return String.join(" ", reasons());
    }

    /** Its problems, or else its message as one. */
    public List<Problem> asProblems() {
        return problems.isEmpty() ? List.of(new Problem("", getMessage())) : problems;
    }

    public boolean has(Problem.Code code) {
        return problems.stream().anyMatch(problem -> problem.code() == code);
    }

    public List<Problem> problems() {
        return problems;
    }

    @Override
    public String getMessage() {
        return info.message();
    }
}
