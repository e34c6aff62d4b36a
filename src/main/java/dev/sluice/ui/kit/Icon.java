package dev.sluice.ui.kit;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.Tag;

/** A Lucide icon, by its name. */
@Tag("sluice-icon")
public final class Icon extends Component {
    public Icon(String name) {
        show(name);
    }

    public Icon(String name, String classes) {
        this(name);
        if (!classes.isEmpty()) setClassName(classes);
    }

    public void show(String name) {
        getElement().setAttribute("name", name);
    }
}
