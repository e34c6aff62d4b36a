package dev.sluice.ui;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.notification.Notification;
import com.vaadin.flow.server.VaadinServiceInitListener;
import com.vaadin.flow.spring.security.VaadinSecurityConfigurer;
import dev.sluice.access.Passwords;
import dev.sluice.access.SignIn;
import dev.sluice.access.SignIns;
import dev.sluice.server.Oidc;
import dev.sluice.server.Settings;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.memory.MemoryRefusal;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.slf4j.LoggerFactory;
import org.springframework.boot.web.servlet.ServletContextInitializer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpMethod;
import org.springframework.security.authentication.AuthenticationProvider;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.LockedException;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.WebAuthenticationDetails;
import org.springframework.security.web.authentication.logout.SecurityContextLogoutHandler;
import org.springframework.security.web.authentication.rememberme.TokenBasedRememberMeServices;
import org.springframework.security.web.csrf.CsrfFilter;
import org.springframework.security.web.csrf.HttpSessionCsrfTokenRepository;
import org.springframework.security.web.servlet.util.matcher.PathPatternRequestMatcher;

/** Signing in to the screens. A view is closed unless it says otherwise, and any other address needs a sign-in too. */
@Configuration(proxyBeanMethods = false)
class UiSecurity {

    @Bean
    SecurityFilterChain screenSecurity(
            HttpSecurity http, TokenBasedRememberMeServices signInCookie, SignIns signIns, Settings settings) {
        Oidc provider = settings.oidc();
        if (provider != null) http.oauth2Login(new SingleSignOn(provider, settings.publicUrl(), signIns)::configure);
        return http.authorizeHttpRequests(requests ->
                        requests.requestMatchers("/assets/**", "/error").permitAll())
                // For responses that are not pages, such as downloads.
                .headers(headers -> headers.contentSecurityPolicy(
                        policy -> policy.policyDirectives("default-src 'none'; frame-ancestors 'none'")))
                .rememberMe(cookie -> cookie.rememberMeServices(signInCookie))
                .addFilterAfter(signInCsrfFilter(), CsrfFilter.class)
                .addFilterBefore(endedSignInFilter(signIns), CsrfFilter.class)
                .with(
                        VaadinSecurityConfigurer.vaadin(),
                        vaadin -> vaadin.loginView(LoginView.class).anyRequest(other -> other.authenticated()))
                .build();
    }

    /** Vaadin exempts the sign-in form from the CSRF check, so another site could sign someone in as a user of its own. */
    private static Filter signInCsrfFilter() {
        var check = new CsrfFilter(new HttpSessionCsrfTokenRepository());
        // Under its default name, this filter would be skipped once Spring's own CsrfFilter had run.
        check.setBeanName("signInCsrf");
        check.setRequireCsrfProtectionMatcher(PathPatternRequestMatcher.pathPattern(HttpMethod.POST, "/login"));
        // Most often the form has merely outlived its session.
        check.setAccessDeniedHandler(
                (request, response, _) -> response.sendRedirect(request.getContextPath() + "/login"));
        return check;
    }

    /** A session ends at its next request once its sign-in has ended. */
    private static Filter endedSignInFilter(SignIns signIns) {
        return (request, response, chain) -> {
            var asked = (HttpServletRequest) request;
            Authentication signedIn = SecurityContextHolder.getContext().getAuthentication();
            if (signedIn != null && SignIn.of(asked).filter(signIns::isValid).isEmpty())
                new SecurityContextLogoutHandler().logout(asked, (HttpServletResponse) response, signedIn);
            chain.doFilter(request, response);
        };
    }

    @Bean
    TokenBasedRememberMeServices signInCookie(Settings settings, SignIns signIns) throws IOException {
        var cookie = new SignInCookie("sign-in " + settings.keyMaterial(), signIns);
        cookie.setCookieName(settings.cookieName("remember-me"));
        return cookie;
    }

    @Bean
    ServletContextInitializer sessionCookie(Settings settings) {
        return context -> context.getSessionCookieConfig().setName(settings.cookieName("JSESSIONID"));
    }

    /** The session holds only the user's id, so a change of roles counts from their next click. */
    @Bean
    AuthenticationProvider passwordAuthentication(Passwords passwords) {
        return new AuthenticationProvider() {
            @Override
            public Authentication authenticate(Authentication given) {
                String address =
                        given.getDetails() instanceof WebAuthenticationDetails from ? from.getRemoteAddress() : "";
                try {
                    return passwords
                            .signIn(given.getName(), String.valueOf(given.getCredentials()), address)
                            .map(user -> UsernamePasswordAuthenticationToken.authenticated(
                                    user.id().toString(), null, List.of()))
                            .orElseThrow(() -> new BadCredentialsException("The name or the password is wrong."));
                } catch (Failure tooMany) {
                    throw new LockedException(tooMany.getMessage(), tooMany);
                }
            }

            @Override
            public boolean supports(Class<?> type) {
                return type == UsernamePasswordAuthenticationToken.class;
            }
        };
    }

    /** Only the page's own scripts run, and those that they load. Nothing else from this origin does, such as an endpoint's answer. */
    @Bean
    VaadinServiceInitListener contentPolicy() {
        return started -> started.addIndexHtmlRequestListener(page -> {
            String nonce = Ids.token();
            page.getDocument().select("script, link[rel=modulepreload]").attr("nonce", nonce);
            // Vaadin runs code that it is sent, and styles its components inline.
            page.getVaadinResponse()
                    .setHeader(
                            "Content-Security-Policy",
                            "default-src 'self'; script-src 'nonce-" + nonce
                                    + "' 'strict-dynamic' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
                                    + "img-src 'self' data: blob:; font-src 'self' data:; object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'");
        });
    }

    /** A service's refusal is already in the user's words, so any button can simply let it through. */
    @Bean
    VaadinServiceInitListener showFailures() {
        return started -> started.getSource()
                .addSessionInitListener(session -> session.getSession().setErrorHandler(error -> {
                    // Someone has closed their tab.
                    if (error.getThrowable() instanceof org.apache.catalina.connector.ClientAbortException) return;
                    // What background work hands to a screen throws from inside a future.
                    Throwable thrown = MemoryRefusal.asFailure(
                            error.getThrowable() instanceof ExecutionException wrapper && wrapper.getCause() != null
                                    ? wrapper.getCause()
                                    : error.getThrowable());
                    if (!(thrown instanceof Failure))
                        LoggerFactory.getLogger(UiSecurity.class).error("A screen met a fault", error.getThrowable());
                    String message = thrown instanceof Failure failure
                            ? String.join(" ", failure.reasons())
                            : "Sluice met a fault of its own. The server's log has the cause.";
                    if (UI.getCurrent() != null)
                        Notification.show(message, 8_000, Notification.Position.BOTTOM_CENTER)
                                .addThemeName("error");
                }));
    }
}
