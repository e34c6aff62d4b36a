package dev.sluice.api;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.FileContent;
import dev.sluice.server.ConnectionPool;
import dev.sluice.server.Database;
import dev.sluice.server.DatabaseDisk;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.memory.MemoryRefusal;
import dev.sluice.value.memory.Spool;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;
import tools.jackson.databind.node.ObjectNode;

/** Turns whatever a route throws into an RFC 9457 problem. */
@RestControllerAdvice(basePackageClasses = ProblemResponses.class)
public class ProblemResponses {
    private static final Logger LOG = LoggerFactory.getLogger(ProblemResponses.class);

    @ExceptionHandler(Exception.class)
    static void send(Exception thrown, HttpServletResponse response) throws IOException {
        if (FailedResponseValve.breakOffIfBegun(thrown, response)) return;
        response.resetBuffer();
        Failure failure = failure(thrown);
        int status = prepare(failure, response);
        ObjectNode problem = problem(status, failure.code(), failure.getMessage(), failure.problems());
        if (thrown instanceof RefusedPlan refused) problem.set("plan", refused.plan());
        JsonBodies.send(status, MediaType.APPLICATION_PROBLEM_JSON_VALUE, Json.bytes(problem), response);
    }

    /** Sets the headers that go with a failure, and gives its status. */
    public static int prepare(Failure failure, HttpServletResponse response) {
        int status = status(failure);
        if (status == 401)
            response.setHeader(
                    "WWW-Authenticate", Json.of(failure.info().details()).stringValue("Bearer"));
        if (status == 405)
            response.setHeader("Allow", Json.spliced(Json.of(failure.info().details())));
        if (status == 429 || status == 503)
            response.setHeader(
                    "Retry-After",
                    String.valueOf(Json.of(failure.info().details()).longValue(2)));
        return status;
    }

    static void send(int status, String code, String detail, List<Problem> problems, HttpServletResponse response)
            throws IOException {
        JsonBodies.send(
                status,
                MediaType.APPLICATION_PROBLEM_JSON_VALUE,
                Json.bytes(problem(status, code, detail, problems)),
                response);
    }

    private static ObjectNode problem(int status, String code, String detail, List<Problem> problems) {
        HttpStatus known = HttpStatus.resolve(status);
        ObjectNode problem = Json.object()
                .put("title", known == null ? "Error" : known.getReasonPhrase())
                .put("status", status)
                .put("detail", detail)
                .put("code", code);
        if (!problems.isEmpty())
            problem.set(
                    "problems",
                    Json.of(problems.stream().map(Problem::withApiAdvice).toList()));
        return problem;
    }

    public static Failure failure(Exception thrown) {
        return switch (thrown) {
            case Failure failure -> failure;
            case RefusedPlan refused -> refused.failure();
            case MemoryRefusal refusal ->
                refusal.isTooLarge()
                        ? new Failure(Failure.TOO_LARGE, refusal.failure().getMessage())
                        : refusal.failure();
            case MethodArgumentTypeMismatchException wrong -> {
                String value = String.valueOf(wrong.getValue());
                yield wrong.getParameter().hasParameterAnnotation(PathVariable.class)
                        ? Failure.notFound(wrong.getName(), value)
                        : Failure.validation("%s can't be %s.".formatted(wrong.getName(), Json.quoted(value)));
            }
            case org.springframework.web.multipart.MaxUploadSizeExceededException _ -> FileContent.tooLarge();
            case ErrorResponse refused ->
                new Failure(
                        Failure.MALFORMED,
                        requireNonNullElse(refused.getBody().getDetail(), "The request can't be served."));
            case org.apache.tomcat.util.http.InvalidParameterException _ ->
                new Failure(Failure.MALFORMED, "The query is not valid percent-encoded UTF-8.");
            case IOException _ when Spool.isDiskFull() -> Spool.diskFull();
            case IOException _ -> new Failure(Failure.MALFORMED, "The request ended before its body did.");
            // Tomcat writes a form's parts to the temporary folder.
            case org.springframework.web.multipart.MultipartException _ when Spool.isDiskFull() -> Spool.diskFull();
            case org.springframework.web.multipart.MultipartException _ ->
                new Failure(Failure.MALFORMED, "This is not a whole multipart form.");
            default -> {
                Optional<Failure> tooMuch = Database.resultTooLarge(thrown);
                if (tooMuch.isPresent()) yield tooMuch.get();
                if (DatabaseDisk.isWhy(thrown)) yield DatabaseDisk.full();
                if (Database.wasBusy(thrown)) yield ConnectionPool.behind();

                if (Database.isOutOfReach(thrown)) yield Database.outOfReach();
                LOG.error("A request failed", thrown);
                yield new Failure(Failure.INTERNAL, "Sluice met a fault of its own. The server's log has the cause.");
            }
        };
    }

    private static int status(Failure failure) {

        return switch (failure.code()) {
            case Failure.MALFORMED -> 400;
            case Failure.UNAUTHENTICATED -> 401;
            case Failure.PERMISSION -> 403;
            case Failure.NOT_FOUND -> 404;
            case Failure.WRONG_METHOD -> 405;
            case Failure.CONFLICT, Failure.OUTCOME_UNKNOWN -> 409;
            case Failure.GONE -> 410;
            case Failure.PRECONDITION_FAILED -> 412;
            case Failure.TOO_LARGE -> 413;
            case Failure.BUSY -> 429;
            case Failure.INTERNAL -> 500;
            case Failure.MODEL, Failure.HTTP, Failure.DATABASE -> 502;
            case Failure.UNAVAILABLE -> 503;
            default -> 422;
        };
    }
}
