package dev.sluice.ui.batches;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.linkButton;
import static dev.sluice.ui.kit.Components.primary;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.batch.Batch;
import dev.sluice.batch.Batches;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Formats;
import dev.sluice.ui.kit.PressButton;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.ui.runs.RunsView;
import dev.sluice.value.Failure;
import dev.sluice.value.Page;
import dev.sluice.value.memory.Memory;
import jakarta.annotation.security.PermitAll;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The list of batches, newest first. */
@Route("runs/batches")
@PageTitle("Batches · Sluice")
@PermitAll
public class BatchesView extends Div implements BeforeEnterObserver {
    private static final int PAGE = 25;
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);

    private final Services services;

    public BatchesView(Services services) {
        this.services = services;
        setClassName("screen");
    }

    public static RouterLink link() {
        var link = new RouterLink("Batches", BatchesView.class);
        link.setClassName("link-button");

        return link;
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        Div bar = div(
                "bar",
                div("row crumbs", new RouterLink("Runs", RunsView.class), new Span("/"), new H1("Batches")),
                div("grow"));
        boolean mayStart = services.dialog().isOfferedTo(services.caller());
        if (mayStart) bar.add(primary("New batch", "plus", services.dialog()::openForSheet));
        removeAll();
        add(bar);

        Page<Batch> first = services.batches().list(services.caller(), null, PAGE);
        if (first.items().isEmpty()) {
            add(Components.empty(
                    "layers",
                    "No batches yet",
                    "A batch rehearses an action for each row of a sheet or a class. You review the changes in one table, and commit those that you want. "
                            + (mayStart
                                    ? "For a class, filter it under Data and press Run a batch."
                                    : "It is for those who edit a flow.")));
            return;
        }
        Div list = div("list batches");
        add(div("scroll", div("page", list)));
        show(list, first);
    }

    private void show(Div list, Page<Batch> page) {
        page.items().forEach(batch -> list.add(entry(batch)));
        String next = page.next();
        if (next == null) return;
        PressButton older = linkButton("Show older", "", () -> {});
        list.add(older.onPress(() -> {
            older.removeFromParent();
            show(list, services.batches().list(services.caller(), next, PAGE));
        }));
    }

    private RouterLink entry(Batch first) {
        var link = new RouterLink(BatchView.class, BatchView.parameters(first.id()));
        link.setClassName("entry");
        Consumer<Batch> fill = batch -> {
            link.removeAll();
            link.add(
                    div(
                            "words",
                            span("strong", batch.flow() + " / " + batch.action()),
                            caption("%s · by %s".formatted(batch.source(), batch.user())),
                            caption(BatchWords.counts(batch)
                                    + (batch.ticked() == 0 ? "" : ", %,d to commit".formatted(batch.ticked())) + " · "
                                    + Formats.money(batch.usage().cost()))),
                    div("state", BatchWords.chip(batch.status()), new TimeLabel(batch.createdAt(), "caption")));
        };
        fill.accept(first);
        if (!first.status().isUnderWay()) return link;

        Supplier<User> user = services.currentUser().lookup();
        BackgroundTask.start(link, background -> {
            for (Optional<Batch> now = Optional.of(first);
                    background.isActive()
                            && now.filter(batch -> batch.status().isUnderWay()).isPresent(); ) {
                Thread.sleep(POLL_INTERVAL);
                now = Failure.attempt(
                        () -> Memory.scoped(() -> services.batches().get(user.get(), first.id())));
                now.ifPresent(batch -> background.show(() -> fill.accept(batch)));
            }
        });
        return link;
    }

    @SpringComponent
    record Services(CurrentUser currentUser, Batches batches, BatchDialog.Factory dialog) implements ScreenServices {}
}
