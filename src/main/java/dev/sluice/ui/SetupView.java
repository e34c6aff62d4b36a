package dev.sluice.ui;

import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.primary;
import static java.util.Objects.requireNonNull;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.Paragraph;
import com.vaadin.flow.component.textfield.PasswordField;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.server.VaadinServletRequest;
import com.vaadin.flow.server.VaadinServletResponse;
import com.vaadin.flow.server.auth.AnonymousAllowed;
import dev.sluice.access.Passwords;
import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.ui.kit.Assets;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.ZoneField;
import dev.sluice.value.Failure;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.web.authentication.RememberMeServices;

/** Sets the admin's first password, from the one-time link that the server prints. */
@Route(value = "setup/:token", autoLayout = false)
@PageTitle("Set up · Sluice")
@AnonymousAllowed
public class SetupView extends Div implements BeforeEnterObserver {
    private final Passwords passwords;
    private final TimeZones zones;

    private final RememberMeServices signInCookie;

    public SetupView(Passwords passwords, TimeZones zones, RememberMeServices signInCookie) {
        this.signInCookie = signInCookie;
        this.passwords = passwords;
        this.zones = zones;
        addClassName("sign-in");
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        String token = event.getRouteParameters().get("token").orElseThrow();
        removeAll();
        if (!passwords.opensSetup(token)) {
            add(div(
                    "stack",
                    Assets.logo(),
                    new H1("This link no longer works"),
                    new Paragraph(
                            "It has been used, or is from an earlier start. Until the admin has a password, each start prints a new one."),
                    new RouterLink("Sign in", LoginView.class)));
            return;
        }
        PasswordField password =
                Components.passwordField("Password", "At least %d characters.".formatted(Passwords.MIN_LENGTH));
        password.focus();
        ZoneField zone = new ZoneField(ZoneField.browserZone().orElse(null), "UTC")
                .labelled("Where days begin. You can change it under Settings.");
        // An installation that has been run without a password may already have a zone.
        zone.setVisible(zones.chosenForInstallation().isEmpty());
        // Only listed zones: an invalid one would be refused after the link had been used up.
        zone.setAllowCustomValue(false);
        Runnable submit = () -> {
            try {
                User admin = passwords.setUp(token, password.getValue());
                if (zone.isVisible()) zones.setInstallation(admin, zone.name());
                signIn(admin, password.getValue());
            } catch (Failure refused) {
                password.setErrorMessage(refused.inWords());
                password.setInvalid(true);
            }
        };
        password.addKeyDownListener(com.vaadin.flow.component.Key.ENTER, _ -> submit.run());
        add(div(
                "stack",
                Assets.logo(),
                new H1("Welcome to Sluice"),
                new Paragraph("Choose a password for the user admin."),
                password,
                zone,
                primary("Set password and sign in", "", submit)));
    }

    private void signIn(User admin, String password) {
        HttpServletRequest request = VaadinServletRequest.getCurrent().getHttpServletRequest();
        try {
            if (request.getUserPrincipal() == null) request.login(admin.name(), password);
        } catch (ServletException e) {
            throw new IllegalStateException("The password that was just set was refused", e);
        }
        request.changeSessionId();
        signInCookie.loginSuccess(
                request,
                VaadinServletResponse.getCurrent().getHttpServletResponse(),
                requireNonNull(SecurityContextHolder.getContext().getAuthentication()));
        UI.getCurrent().getPage().setLocation("flows");
    }
}
