package dev.sluice.ui.approvals;

import static dev.sluice.ui.kit.Components.caption;
import dev.sluice.ui.kit.PressButton;
import com.vaadin.flow.component.html.Span;
import static dev.sluice.ui.kit.Components.primary;
import java.util.stream.Stream;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.button;
import java.util.List;
import java.util.Collection;
import com.vaadin.flow.component.html.Div;
import dev.sluice.ui.kit.Components;
/** Answers all ticked approvals at once, each with its own edits and comment. */
final class ManyAnswersBar extends Div {
    private final Collection<ApprovalCard> cards;
    private final Span count = caption("");
    private final PressButton all = Components.linkButton("Select all", "", () -> tickAll(true));
    private final PressButton none = Components.linkButton("Select none", "", () -> tickAll(false));
    private final PressButton deny = button("Deny selected", "x", () -> answer(false));
    private final PressButton approve = primary("Approve selected", "check", () -> answer(true));

    /** @param cards those on the screen, as they change */
    ManyAnswersBar(Collection<ApprovalCard> cards) {
        this.cards = cards;
        setClassName("row wrap many-answers");
        count.getElement().setAttribute("role", "status");
        add(all, none, count, div("grow"), deny, approve);
    }

    private void tickAll(boolean ticked) {
        cards.forEach(card -> card.tickWithAll(ticked));
    }

    private List<ApprovalCard> ticked() {
        return cards.stream().filter(ApprovalCard::isTicked).toList();
    }

    private void answer(boolean approves) {
        int taken = 0;
        List<ApprovalCard> ticked = ticked();
        for (ApprovalCard card : ticked) if (card.answer(approves)) taken++;
        Components.toast("%s %d.%s".formatted(
                approves ? "Approved" : "Denied",
                taken,
                taken == ticked.size() ? "" : " Not taken: %d. Each says why.".formatted(ticked.size() - taken)));
    }

    void refresh() {
        int ticked = ticked().size();
        // Once it shows it stays, or the cards would move under the pointer.
        setVisible(cards.size() > 1 || ticked > 0);
        count.setText(ticked == 0 ? "" : "%d selected".formatted(ticked));
        all.setEnabled(!cards.stream().allMatch(ApprovalCard::isSettled));
        Stream.of(none, deny, approve).forEach(button -> button.setEnabled(ticked > 0));
    }
}
