package dev.sluice.ui.batches;

import com.vaadin.flow.component.Component;
import dev.sluice.access.User;
import dev.sluice.batch.Batch;
import dev.sluice.batch.NewBatch;
import dev.sluice.flow.Action;
import dev.sluice.flow.FlowContext;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The part of the dialog for a new batch that says where its rows come from. */
sealed interface BatchSource permits SheetSource, ClassSource {
    Component fields();

    boolean canFeed(Action action);

    /** Is called whenever another action is chosen. */
    void feed(NewBatch wanted, FlowContext context);

    /** The params that each row gives. Empty while that is not known. */
    Optional<List<String>> params();

    /** Takes what has been entered now, and gives the work that starts the batch, for another thread. */
    Supplier<Batch> starting(User caller, NewBatch wanted);
}
