package dev.sluice.ui;

import static java.util.Objects.requireNonNull;

import dev.sluice.access.SignIn;
import dev.sluice.access.SignIns;
import dev.sluice.value.ValueType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.core.userdetails.UsernameNotFoundException;
import org.springframework.security.web.authentication.rememberme.InvalidCookieException;
import org.springframework.security.web.authentication.rememberme.TokenBasedRememberMeServices;

/**
 * A signed cookie that starts a new session when the old one was lost with its server. It is signed with the user's stamp, not their password.
 * Every session that it starts holds the same {@link SignIn}.
 */
final class SignInCookie extends TokenBasedRememberMeServices {
    private static final Duration LIFE = Duration.ofHours(12);

    private final SignIns signIns;

    SignInCookie(String key, SignIns signIns) {
        super(key, id -> new User(id, stampOf(id, signIns), List.of()));
        this.signIns = signIns;
        setAlwaysRemember(true);
        setTokenValiditySeconds((int) LIFE.toSeconds());
        setCookieCustomizer(made -> made.setAttribute("SameSite", "Lax"));
    }

    private static String stampOf(String id, SignIns signIns) {
        return ValueType.id(id)
                .map(signIns::stamp)
                .filter(stamp -> !stamp.isEmpty())
                .orElseThrow(() -> new UsernameNotFoundException("Nobody can sign in as that."));
    }

    /** A cookie's first two tokens are the user's id and its expiry. */
    private static SignIn read(String[] tokens, String stamp) {
        return new SignIn(UUID.fromString(tokens[0]), Long.parseLong(tokens[1]), stamp);
    }

    @Override
    protected void setCookie(String[] tokens, int maxAge, HttpServletRequest request, HttpServletResponse response) {
        // This replaces the earlier cookie, so that sign-in is ended now: the browser could never end it later.
        SignIn.of(request).ifPresent(signIns::signOut);
        request.getSession().setAttribute(SignIn.ATTRIBUTE, read(tokens, stampOf(tokens[0], signIns)));
        super.setCookie(tokens, maxAge, request, response);
    }

    @Override
    protected UserDetails processAutoLoginCookie(
            String[] tokens, HttpServletRequest request, HttpServletResponse response) {
        UserDetails user = super.processAutoLoginCookie(tokens, request, response);
        SignIn signIn = read(tokens, requireNonNull(user.getPassword()));
        if (!signIns.isValid(signIn)) throw new InvalidCookieException("Its user has signed out.");
        request.getSession().setAttribute(SignIn.ATTRIBUTE, signIn);
        return user;
    }

    @Override
    public void logout(HttpServletRequest request, HttpServletResponse response, @Nullable Authentication signedIn) {
        SignIn.of(request).ifPresent(signIns::signOut);
        super.logout(request, response, signedIn);
    }

    @Override
    protected String retrieveUserName(Authentication signedIn) {
        return signedIn.getName();
    }

    @Override
    protected @Nullable String retrievePassword(Authentication signedIn) {
        return null;
    }
}
