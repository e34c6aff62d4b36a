package dev.sluice.ui.settings;

import com.vaadin.flow.component.ScrollIntoViewOption;
import com.vaadin.flow.component.html.Div;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.value.Failure;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Shows what comes of the latest question to a provider. */
final class ProviderAnswer extends Div {
    private static final long serialVersionUID = 1L;

    private transient @Nullable BackgroundTask asking;

    /** @param question gives what is run on the screen once the answer is there, for the words to show */
    void ask(String waiting, BackgroundTask.Loader<Supplier<String>> question) {
        forget();
        add(Components.notice("", "loader-circle", waiting));
        asking = BackgroundTask.start(this, background -> {
            try {
                Supplier<String> said = question.load();
                background.show(() -> show(Components.notice("success", "circle-check", said.get())));
            } catch (Failure failure) {
                background.show(() -> show(Components.notice("danger", "circle-x", failure.inWords())));
            }
        });
    }

    private void show(Div notice) {
        removeAll();
        add(notice);
        notice.scrollIntoView(ScrollIntoViewOption.Block.NEAREST);
    }

    /** A late answer to an earlier question would be taken for the next one's. */
    void forget() {
        if (asking != null) asking.stop();
        removeAll();
    }
}
