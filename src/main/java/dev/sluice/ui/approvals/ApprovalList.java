package dev.sluice.ui.approvals;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.Span;
import dev.sluice.access.User;
import dev.sluice.run.Approvals;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.value.Page;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What waits for the user, kept up to date. A card stays as it is while it waits, and so does a comment that is being typed. */
final class ApprovalList extends Div {
    private static final Duration LOOK_AGAIN = Duration.ofSeconds(2);
    private static final int SHOWN = 30;

    private final ApprovalsView.Services services;
    private final Optional<UUID> linked;
    private final Map<UUID, ApprovalCard> cards = new HashMap<>();
    private final Div list = div("stack");
    private final Span more = caption("More are waiting, and show as these are answered.");
    private final Div gone = Components.notice("", "info", "What that link was for is no longer waiting for you.");
    private final Div none = Components.empty(
            "user-check",
            "Nothing is waiting for you",
            "When an agent or a flow needs your approval, the exact call or change shows here.");

    /** @param linked one that a notification has led to, which goes first */
    ApprovalList(ApprovalsView.Services services, Optional<UUID> linked) {
        this.services = services;
        this.linked = linked;
        Supplier<User> user = services.currentUser().lookup();
        setClassName("screen");
        add(div("bar", new H1("Approvals")), div("scroll", div("page", gone, none, list, more)));
        show(load(user.get()));
        gone.setVisible(linked.filter(id -> !cards.containsKey(id)).isPresent());
        BackgroundTask.every(LOOK_AGAIN, this, () -> load(user.get()), this::show);
    }

    private Page<Approvals.Waiting> load(User user) {
        var approver = Approvals.Approver.of(user);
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
        // One that someone else has answered keeps its place, or the next card's buttons would move under the pointer.
        cards.forEach((id, card) -> {
            if (!ids.contains(id)) card.settle("No longer waiting");
        });
        for (Approvals.Waiting one : waiting.items()) {
            ApprovalCard card = cards.computeIfAbsent(one.id(), _ -> new ApprovalCard(services, one));
            if (card.getParent().isEmpty()) list.add(card);
            card.showStale(one.stale());
        }
        none.setVisible(cards.isEmpty());
        more.setVisible(waiting.next() != null);
    }
}
