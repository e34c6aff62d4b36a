package dev.sluice.ui;

import com.vaadin.flow.component.html.Span;

/** A number on a button of the navigation, unless it is 0. */
final class CountBadge extends Span {
    CountBadge() {
        setClassName("count");
    }

    void show(int count) {
        setText(count > 99 ? "99+" : String.valueOf(count));
        setVisible(count > 0);
    }
}
