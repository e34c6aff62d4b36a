package dev.sluice.ui.approvals;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.primary;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.PressButton;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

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
        add(div("row grow", all, none, count), div("row", deny, approve));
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
        count.setText("%s %d.%s"
                .formatted(
                        approves ? "Approved" : "Denied",
                        taken,
                        taken == ticked.size()
                                ? ""
                                : " Not taken: %d. Each says why.".formatted(ticked.size() - taken)));
    }

    void countTicks() {
        int ticked = ticked().size();
        count.setText(ticked == 0 ? "" : "%d selected".formatted(ticked));
        refresh();
    }

    void refresh() {
        int ticked = ticked().size();
        // Once it shows it stays, or the cards would move under the pointer.
        setVisible(cards.size() > 1 || ticked > 0);
        all.setEnabled(!cards.stream().allMatch(ApprovalCard::isSettled));
        Stream.of(none, deny, approve).forEach(button -> button.setEnabled(ticked > 0));
    }
}
