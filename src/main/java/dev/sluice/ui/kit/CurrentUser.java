package dev.sluice.ui.kit;

import static java.util.Objects.requireNonNull;

import com.vaadin.flow.server.VaadinSession;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.SignIn;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import java.util.UUID;
import java.util.function.Supplier;
import org.springframework.security.core.context.SecurityContextHolder;

/** Who is signed in. They are looked up on each call, so a deactivation or a change of roles holds at once. */
@SpringComponent
public final class CurrentUser {
    private final Users users;

    CurrentUser(Users users) {
        this.users = users;
    }

    /** Throws if they have been deactivated. */
    public User get() {
        String id = requireNonNull(SecurityContextHolder.getContext().getAuthentication())
                .getName();
        return users.get(UUID.fromString(id)).requireActive();
    }

    /** Looks the same user up from a background thread, which has no security context. */
    public Supplier<User> lookup() {
        UUID id = get().id();
        return () -> users.get(id);
    }

    /** The sign-in of the session that the present request belongs to. */
    public SignIn signIn() {
        return (SignIn) requireNonNull(VaadinSession.getCurrent().getSession().getAttribute(SignIn.ATTRIBUTE));
    }
}
