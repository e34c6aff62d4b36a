package dev.sluice.ui;

import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import dev.sluice.server.InstallationProfile;
import dev.sluice.ui.kit.Icon;
import org.jspecify.annotations.Nullable;

/** Says which installation this is, and what it has turned off. It is hidden while there is nothing to say. */
final class InstallationBand extends Div {
    private @Nullable InstallationProfile shown;

    InstallationBand(InstallationProfile profile) {
        setClassName("installation-band");
        getElement().setAttribute("role", "region").setAttribute("aria-label", "This installation");
        show(profile);
    }

    void show(InstallationProfile profile) {
        if (profile.equals(shown)) return;
        shown = profile;
        removeAll();
        getElement().setAttribute("data-colour", profile.colour().toString());
        if (profile.name() != null) add(span("strong clip", profile.name()));
        if (!profile.automations()) add(new Span(new Icon("zap-off"), new Span("Automations off")));
        if (!profile.outgoingMail()) add(new Span(new Icon("mail-x"), new Span("Mail off")));
        setVisible(getComponentCount() > 0);
    }
}
