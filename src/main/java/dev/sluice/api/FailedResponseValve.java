package dev.sluice.api;

import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.MemoryRefusal;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.apache.coyote.ActionCode;
import org.slf4j.LoggerFactory;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;

/** Drops the connection of a response that failed after its first byte. Tomcat would otherwise end it as if it were complete. */
public final class FailedResponseValve extends ValveBase {
    private static final String MARK = FailedResponseValve.class.getName();

    FailedResponseValve() {
        super(true);
    }

    /** Returns true if it is too late to send an error response. The connection is then dropped. */
    public static boolean breakOffIfBegun(Exception thrown, HttpServletResponse response) {
        if (!response.isCommitted()) return false;
        RequestContextHolder.currentRequestAttributes().setAttribute(MARK, true, RequestAttributes.SCOPE_REQUEST);
        // An IOException here only means that the client has gone.
        if (thrown instanceof RuntimeException fault && !(MemoryRefusal.asFailure(fault) instanceof Failure))
            LoggerFactory.getLogger(FailedResponseValve.class)
                    .warn("An answer was broken off: {}", Database.describe(fault));
        return true;
    }

    @Override
    public void invoke(Request request, Response response) throws IOException, ServletException {
        getNext().invoke(request, response);
        if (request.getAttribute(MARK) != null) response.getCoyoteResponse().action(ActionCode.CLOSE_NOW, null);
    }
}
