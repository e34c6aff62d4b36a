package dev.sluice.api;

import dev.sluice.value.Failure;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.List;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;

/** Answers a request that Tomcat could not read, and that so reaches no route, with a problem that says why. */
public final class UnreadRequestValve extends ValveBase {
    public static final int MAX_HEADER_KB = 32;

    UnreadRequestValve() {
        super(true);
    }

    @Override
    public void invoke(Request request, Response response) throws IOException, ServletException {
        if (!response.isError() || response.getStatus() != 400) {
            getNext().invoke(request, response);
            return;
        }
        // Tomcat has no type for this fault, and its words depend on the locale.
        String tooLarge = org.apache.tomcat.util.res.StringManager.getManager(
                        org.apache.coyote.http11.Http11InputBuffer.class)
                .getString("iib.requestheadertoolarge.error");
        boolean isTooLarge =
                request.getAttribute(jakarta.servlet.RequestDispatcher.ERROR_EXCEPTION) instanceof Throwable cause
                        && tooLarge.equals(cause.getMessage());
        response.setSuspended(false);
        if (isTooLarge)
            ProblemResponses.send(
                    431,
                    Failure.TOO_LARGE,
                    "A request's address and headers can be at most %d kB together.".formatted(MAX_HEADER_KB),
                    List.of(),
                    response);
        else
            ProblemResponses.send(
                    400,
                    Failure.MALFORMED,
                    "This is no valid HTTP request. Percent-encode characters such as { } [ ] \" | and spaces in its address, and check its headers.",
                    List.of(),
                    response);
        response.finishResponse();
    }
}
