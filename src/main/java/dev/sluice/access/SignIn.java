package dev.sluice.access;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpSession;
import java.io.Serializable;
import java.util.Optional;
import java.util.UUID;

/**
 * One sign-in of a user. Its cookie, the sessions started from that cookie, and their browser tokens all end together.
 *
 * @param id when its cookie expires, in milliseconds since 1970. This also tells it apart from the user's other sign-ins
 * @param stamp the user's security stamp when they signed in. A new password or a deactivation changes that, and so ends the sign-in
 */
public record SignIn(UUID user, long id, String stamp) implements Serializable {
    /** The name of the HTTP session attribute that holds it. */
    public static final String ATTRIBUTE = "sluice.signIn";

    /** That of the request's session. */
    public static Optional<SignIn> of(HttpServletRequest request) {
        HttpSession session = request.getSession(false);
        return Optional.ofNullable(session == null ? null : (SignIn) session.getAttribute(ATTRIBUTE));
    }
}
