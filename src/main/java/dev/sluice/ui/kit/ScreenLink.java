package dev.sluice.ui.kit;

import com.vaadin.flow.component.html.Anchor;

/** A link to a screen by its address, which is followed without loading the page again. */
public final class ScreenLink extends Anchor {
    public ScreenLink(String label, String address) {
        super(address, label);
        getElement().setAttribute("router-link", true);
    }
}
