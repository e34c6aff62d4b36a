package dev.sluice.ui.kit;

import com.vaadin.flow.component.html.Div;
import org.jspecify.annotations.Nullable;

/** A part of a screen that is drawn again only when what it shows has changed, so that a press on it is never lost. */
public final class RedrawOnChange extends Div {
    private @Nullable Object shown;

    public RedrawOnChange(String classes) {
        setClassName(classes);
    }

    /** @param state equal to the last if, and only if, the drawing would be the same */
    public void show(Object state, Runnable draw) {
        if (state.equals(shown)) return;
        shown = state;
        removeAll();
        draw.run();
    }
}
