package dev.sluice.ui.approvals;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.DataGate;
import dev.sluice.run.Approvals;
import dev.sluice.run.Approver;
import dev.sluice.run.log.Runs;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Page;
import dev.sluice.value.ValueType;
import jakarta.annotation.security.PermitAll;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The approvals that wait for the user, kept up to date. A card is never rebuilt, so a half-typed comment stays. */
@Route("approvals")
@PageTitle("Approvals · Sluice")
@PermitAll
public class ApprovalsView extends Div implements BeforeEnterObserver {
    private final Services services;

    public ApprovalsView(Services services) {
        this.services = services;
        setClassName("screen");
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        removeAll();
        add(new ApprovalList(ValueType.id(Components.queryParameter(event, "id"))));
    }

    /** Made anew on each navigation. Detaching the old one stops its background work. */
    private final class ApprovalList extends Div {
        private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);
        private static final int SHOWN = 30;

        private final Optional<UUID> linked;
        private final Map<UUID, ApprovalCard> cards = new LinkedHashMap<>();
        private final ManyAnswersBar many = new ManyAnswersBar(cards.values());
        private final Div list = div("stack");
        private final Span more = caption("More are waiting, and show as these are answered.");
        private final Div gone = Components.notice("", "info", "What that link was for is no longer waiting for you.");
        private final Div none = Components.empty(
                "user-check",
                "Nothing is waiting for you",
                "When an agent or a flow needs your approval, the exact call or change shows here.");

        /** @param linked the approval that a notification linked to, which is listed first */
        ApprovalList(Optional<UUID> linked) {
            this.linked = linked;
            Supplier<User> user = services.currentUser().lookup();
            setClassName("screen");
            add(div("bar", new H1("Approvals")), div("scroll", div("page", gone, none, many, list, more)));
            show(load(user.get()));
            gone.setVisible(linked.filter(id -> !cards.containsKey(id)).isPresent());
            BackgroundTask.poll(POLL_INTERVAL, this, () -> load(user.get()), this::show);
        }

        private Page<Approvals.Waiting> load(User user) {
            var approver = Approver.of(user);
            Page<Approvals.Waiting> oldest = services.approvals().list(approver, null, SHOWN);
            return new Page<>(
                    Stream.concat(
                                    linked.flatMap(id -> services.approvals().find(approver, id)).stream(),
                                    oldest.items().stream())
                            .distinct()
                            .toList(),
                    oldest.next());
        }

        private void show(Page<Approvals.Waiting> waiting) {
            Set<UUID> ids = waiting.items().stream().map(Approvals.Waiting::id).collect(Collectors.toSet());
            // One that someone else has answered keeps its place, or the next card's buttons would move under the
            // pointer.
            cards.forEach((id, card) -> {
                if (!ids.contains(id)) card.settle("No longer waiting");
            });
            for (Approvals.Waiting one : waiting.items()) {
                ApprovalCard card =
                        cards.computeIfAbsent(one.id(), _ -> new ApprovalCard(services, one, many::countTicks));
                if (card.getParent().isEmpty()) list.add(card);
                card.showStale(one.stale());
            }
            none.setVisible(cards.isEmpty());
            many.refresh();
            more.setVisible(waiting.next() != null);
        }
    }

    @SpringComponent
    record Services(
            CurrentUser currentUser,
            Approvals approvals,
            Runs runs,
            DataGate data,
            Catalog catalog,
            ReferenceLabels.Factory labels)
            implements ScreenServices {}
}
