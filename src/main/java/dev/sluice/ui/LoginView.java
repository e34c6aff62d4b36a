package dev.sluice.ui;

import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.html.Anchor;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.login.LoginForm;
import com.vaadin.flow.component.login.LoginI18n;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.server.VaadinSession;
import com.vaadin.flow.server.auth.AnonymousAllowed;
import dev.sluice.access.Passwords;
import dev.sluice.access.ThisInstallation;
import dev.sluice.server.Oidc;
import dev.sluice.server.Settings;
import dev.sluice.ui.kit.Assets;
import dev.sluice.ui.kit.Components;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.web.WebAttributes;

@Route(value = "login", autoLayout = false)
@PageTitle("Sign in · Sluice")
@AnonymousAllowed
public class LoginView extends Div implements BeforeEnterObserver {
    private final LoginForm form = new LoginForm();

    private final LoginI18n texts = LoginI18n.createDefault();

    public LoginView(Passwords passwords, Settings settings, ThisInstallation installation) {
        texts.getForm().setTitle("Sign in to Sluice");
        texts.getForm().setUsername("Name");
        texts.getForm().setSubmit("Sign in");
        texts.getErrorMessage().setTitle("The name or the password is wrong.");
        texts.getErrorMessage().setMessage("An admin can set a new password for you.");
        form.setI18n(texts);
        form.setAction("login");
        form.setForgotPasswordButtonVisible(false);
        Div card = div("stack", Assets.logo(), form);
        Oidc provider = settings.oidc();
        if (provider != null) {
            var link = new Anchor(SingleSignOn.PATH, "Sign in with " + provider.label());
            link.setClassName("button");
            link.setRouterIgnore(true);
            card.add(link);
        }
        if (passwords.setupToken().isPresent()) {
            card.add(Components.notice(
                    "",
                    "terminal",
                    "The admin has no password yet. Open the set-up link that the server printed when it started."));
        }
        addClassName("sign-in");
        add(new InstallationBand(installation.profile()), card);
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        boolean failed =
                event.getLocation().getQueryParameters().getParameters().containsKey("error");
        if (failed
                && VaadinSession.getCurrent().getSession().getAttribute(WebAttributes.AUTHENTICATION_EXCEPTION)
                        instanceof Exception why
                && !(why instanceof BadCredentialsException)) {
            texts.getErrorMessage().setTitle("You are not signed in.");
            texts.getErrorMessage()
                    .setMessage(
                            NestedExceptionUtils.getMostSpecificCause(why) instanceof Failure failure
                                    ? failure.getMessage()
                                    : "Signing in at the provider did not work: "
                                            + Texts.shorten(String.valueOf(why.getMessage()), 300));
            form.setI18n(texts);
        }
        form.setError(failed);
    }
}
