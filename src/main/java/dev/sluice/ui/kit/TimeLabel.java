package dev.sluice.ui.kit;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.Tag;
import java.time.Instant;

/** A moment, in the reader's zone: their own, the installation's, or else their browser's. */
@Tag("sluice-time")
public final class TimeLabel extends Component {
    public TimeLabel(Instant at, String classes) {
        getElement().setAttribute("at", at.toString()).setAttribute("class", classes);
    }

    public TimeLabel withSeconds() {
        getElement().setAttribute("precise", true);
        return this;
    }
}
