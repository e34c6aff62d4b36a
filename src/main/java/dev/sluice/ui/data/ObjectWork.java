package dev.sluice.ui.data;

import com.vaadin.flow.component.Component;
import dev.sluice.data.classes.DataClass;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads or writes a class's objects: at once where Sluice has them, and in the background where a connected database does, which may be slow or lost. */
final class ObjectWork {
    private final DataClass dataClass;
    private final Component owner;
    private @Nullable BackgroundTask last;

    ObjectWork(DataClass dataClass, Component owner) {
        this.dataClass = dataClass;
        this.owner = owner;
    }

    /** Ends a dialog's action. */
    static <T> void finish(DataClass dataClass, Modal modal, String progress, Supplier<T> work, Consumer<T> done) {
        if (dataClass.isExternal()) modal.finishInBackground(progress, work, done);
        else done.accept(work.get());
    }

    <T> void run(Supplier<T> work, Consumer<T> done) {
        run(work, done, failure -> {
            throw failure;
        });
    }

    /** The outcome of earlier work is no longer shown. The work may run on another thread, so it must not use the screen. */
    <T> void run(Supplier<T> work, Consumer<T> done, Consumer<Failure> failed) {
        if (dataClass.isExternal()) {
            if (last != null) last.stop();
            last = BackgroundTask.load(owner, work, done, failed);
            return;
        }
        T result;
        try {
            result = work.get();
        } catch (Failure failure) {
            failed.accept(failure);
            return;
        }
        done.accept(result);
    }
}
