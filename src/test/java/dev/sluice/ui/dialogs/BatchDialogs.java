package dev.sluice.ui.dialogs;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.ui.dialogs.DialogSteps.audited;
import static dev.sluice.ui.dialogs.DialogSteps.count;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.sluice.testing.App;
import dev.sluice.testing.Store;
import dev.sluice.testing.TestBatch;
import dev.sluice.testing.TestFlow;
import java.util.List;
import java.util.function.Consumer;

/** The dialogs of batches. */
final class BatchDialogs {
    private BatchDialogs() {}

    static final List<DialogRow> ALL = List.of(
            new DialogRow("BatchDialog", "start", it -> {
                TestFlow flow = App.flow("{params: [{name: 'title', type: 'string'}, {name: 'tone', type: 'string'}]}");
                it.open("runs/batches")
                        .press("New batch")
                        .screen
                        .page
                        .getByRole(AriaRole.COMBOBOX, new Page.GetByRoleOptions().setName("Action"))
                        .fill(flow.name());
                it.click(flow.name() + " / main")
                        .upload("titles.csv", "Title\nDesk\n")
                        .sees("The same for every row")
                        .actsOnce("Rehearse", count("batches"));
            }),
            pressing("commit", "Commit the ticked", "Commit", _ -> {}),
            pressing("undo", "Undo the batch", "Undo", batch -> batch.after("commit")),
            pressing("retry", "Rehearse again", "Rehearse", _ -> {}),
            pressing("delete", "Delete the batch", "Delete", _ -> {}));

    private static DialogRow pressing(String name, String opener, String verb, Consumer<TestBatch> first) {
        return new DialogRow("BatchActions", name, it -> {
            String tickets = TestBatch.tickets(Store.OWN, "Broken", "Desk");
            TestBatch batch = TestBatch.ofClass(ADMIN, TestBatch.closing(tickets), "{class: '%s'}", tickets)
                    .atRest();
            first.accept(batch);
            it.open("runs/" + batch.path()).press(opener).actsOnce(verb, audited(batch.id()));
        });
    }
}
