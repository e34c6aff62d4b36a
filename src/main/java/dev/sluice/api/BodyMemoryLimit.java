package dev.sluice.api;

import dev.sluice.value.Failure;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.concurrent.Semaphore;

/** The memory that requests' large bodies may hold between them. It is taken as bytes arrive, so a claimed length costs none. */
final class BodyMemoryLimit {
    static final int PIECE = 256 << 10;

    /** A body is copied and parsed, so it takes several times its size. The largest that is allowed always fits. */
    private static final Semaphore PIECES = new Semaphore(
            (int) (Math.max(Runtime.getRuntime().maxMemory() / 8, (long) JsonBodies.MAX_MB_WITH_FILES << 20) / PIECE));

    private static final String TAKEN = BodyMemoryLimit.class.getName();

    private BodyMemoryLimit() {}

    static void takePiece(HttpServletRequest request) {
        if (!PIECES.tryAcquire())
            throw Failure.busy(
                    "This server is taking in too many large requests at once. Try again shortly.",
                    Duration.ofSeconds(5));
        request.setAttribute(TAKEN, taken(request) + 1);
    }

    static void release(HttpServletRequest request) {
        PIECES.release(taken(request));
    }

    private static int taken(HttpServletRequest request) {
        return request.getAttribute(TAKEN) instanceof Integer pieces ? pieces : 0;
    }
}
