package dev.sluice.ui;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.notification.Notification;
import com.vaadin.flow.server.VaadinServiceInitListener;
import com.vaadin.flow.spring.security.VaadinSecurityConfigurer;
import dev.sluice.access.Passwords;
import dev.sluice.access.Users;
import dev.sluice.store.Settings;
import dev.sluice.value.Failure;
import dev.sluice.value.ValueType;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.userdetails.UsernameNotFoundException;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.rememberme.TokenBasedRememberMeServices;

/** Signing in to the screens. A view is closed unless it says otherwise, and any other address needs a sign-in too. */
@Configuration(proxyBeanMethods = false)
class UiSecurity {
    @Bean
    SecurityFilterChain screens(HttpSecurity http, TokenBasedRememberMeServices remembered) {
        return http.authorizeHttpRequests(requests ->
                        requests.requestMatchers("/assets/**", "/error").permitAll())
                .rememberMe(cookie -> cookie.rememberMeServices(remembered))
                .with(
                        VaadinSecurityConfigurer.vaadin(),
                        vaadin -> vaadin.loginView(LoginView.class).anyRequest(other -> other.authenticated()))
                .build();
    }

    /** A session ends with its server, and this signed cookie begins the next. A new password voids it. */
    @Bean
    TokenBasedRememberMeServices remembered(Settings settings, Users users, Passwords passwords) throws IOException {
        var cookie = new TokenBasedRememberMeServices("sign-in " + settings.keyMaterial(), id -> {
            try {
                String hash = ValueType.id(id)
                        .map(users::get)
                        .flatMap(passwords::storedHash)
                        .orElseThrow(() -> Failure.notFound("user", id));
                return new org.springframework.security.core.userdetails.User(id, hash, List.of());
            } catch (Failure gone) {
                throw new UsernameNotFoundException(gone.getMessage());
            }
        });
        cookie.setAlwaysRemember(true);
        cookie.setTokenValiditySeconds((int) Duration.ofHours(12).toSeconds());
        cookie.setCookieCustomizer(made -> made.setAttribute("SameSite", "Lax"));
        return cookie;
    }

    /** The session holds only the user's id, so a change of roles counts from their next click. */
    @Bean
    AuthenticationManager byPassword(Passwords passwords) {
        return (Authentication given) -> passwords
                .signIn(given.getName(), String.valueOf(given.getCredentials()))
                .map(user -> UsernamePasswordAuthenticationToken.authenticated(
                        user.id().toString(), null, List.of()))
                .orElseThrow(() -> new BadCredentialsException("The name or the password is wrong."));
    }

    /** A service's refusal is already in the user's words, so any button can simply let it through. */
    @Bean
    VaadinServiceInitListener showFailures() {
        return started -> started.getSource()
                .addSessionInitListener(session -> session.getSession().setErrorHandler(error -> {
                    // Someone has closed their tab.
                    if (error.getThrowable() instanceof org.apache.catalina.connector.ClientAbortException) return;
                    if (!(error.getThrowable() instanceof Failure))
                        LoggerFactory.getLogger(UiSecurity.class).error("A screen met a fault", error.getThrowable());
                    String message = error.getThrowable() instanceof Failure failure
                            ? String.join(" ", failure.reasons())
                            : "Sluice met a fault of its own. The server's log has the cause.";
                    if (UI.getCurrent() != null)
                        Notification.show(message, 8_000, Notification.Position.BOTTOM_CENTER)
                                .addThemeName("error");
                }));
    }
}
