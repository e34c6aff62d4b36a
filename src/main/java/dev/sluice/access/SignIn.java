package dev.sluice.access;

import java.io.Serializable;
import java.util.UUID;

/**
 * One sign-in of a user. Its cookie, the sessions that the cookie begins and their passes all end together.
 *
 * @param id when its cookie expires, in milliseconds since 1970, which tells it from the user's others
 * @param stamp the user's at its start. A new password or a deactivation gives them another
 */
public record SignIn(UUID user, long id, String stamp) implements Serializable {
    /** The name under which a session has it. */
    public static final String ATTRIBUTE = "sluice.signIn";
}
