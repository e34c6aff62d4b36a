package dev.sluice.ui.kit;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import dev.sluice.value.Failure;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Says that slow work is under way or why it has failed, and then offers to try again. It is hidden otherwise. */
public final class LoadingPanel extends Div {
    private final Function<Failure, List<Component>> ways;
    private @Nullable BackgroundTask last;

    public LoadingPanel() {
        this(_ -> List.of());
    }

    /** @param ways what else may mend a failure */
    public LoadingPanel(Function<Failure, List<Component>> ways) {
        this.ways = ways;
        setClassName("stack loading-panel");
        setVisible(false);
    }

    /** Hides it, and the outcome of earlier work is no longer shown. */
    public void stop() {
        if (last != null) last.stop();
        setVisible(false);
    }

    public <T> void load(String progress, Supplier<T> work, Consumer<T> done) {
        load(progress, work, done, () -> load(progress, work, done), () -> {});
    }

    /** The outcome of earlier work is no longer shown. */
    public <T> void load(String progress, Supplier<T> work, Consumer<T> done, Runnable retry, Runnable failed) {
        if (last != null) last.stop();
        removeAll();
        add(Components.notice("progress", "loader-circle", progress + "…"));
        setVisible(true);
        last = BackgroundTask.load(
                this,
                work,
                result -> {
                    setVisible(false);
                    done.accept(result);
                },
                failure -> {
                    removeAll();
                    failure.reasons().forEach(reason -> add(Components.notice("danger", "circle-x", reason)));
                    Div buttons = div("row wrap", button("Try again", "refresh-cw", retry));
                    buttons.add(ways.apply(failure));
                    add(buttons);
                    failed.run();
                });
    }
}
