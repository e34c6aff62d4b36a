package dev.sluice.ui;

import static dev.sluice.ui.kit.Kit.div;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.login.LoginForm;
import com.vaadin.flow.component.login.LoginI18n;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.server.auth.AnonymousAllowed;
import dev.sluice.ui.kit.Assets;
import dev.sluice.ui.kit.Backend;
import dev.sluice.ui.kit.Kit;

@Route(value = "login", autoLayout = false)
@PageTitle("Sign in · Sluice")
@AnonymousAllowed
public class LoginView extends Div implements BeforeEnterObserver {
    private final LoginForm form = new LoginForm();

    public LoginView(Backend backend) {
        LoginI18n words = LoginI18n.createDefault();
        words.getForm().setTitle("Sign in to Sluice");
        words.getForm().setUsername("Name");
        words.getForm().setSubmit("Sign in");
        words.getErrorMessage().setTitle("The name or the password is wrong.");
        words.getErrorMessage().setMessage("An admin can set a new password for you.");
        form.setI18n(words);
        form.setAction("login");
        form.setForgotPasswordButtonVisible(false);
        Div card = div("stack", Assets.logo(), form);
        if (backend.passwords().setupToken().isPresent()) {
            card.add(Kit.notice(
                    "",
                    "terminal",
                    "The admin has no password yet. Open the set-up link that the server printed when it started."));
        }
        addClassName("door");
        add(card);
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        form.setError(event.getLocation().getQueryParameters().getParameters().containsKey("error"));
    }
}
