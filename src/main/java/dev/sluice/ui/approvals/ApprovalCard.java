package dev.sluice.ui.approvals;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.primary;
import static dev.sluice.ui.kit.Components.span;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.data.value.ValueChangeMode;
import dev.sluice.run.Approvals;
import dev.sluice.run.Approver;
import dev.sluice.trigger.form.Pickers;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.RedrawOnChange;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.ui.kit.UnvouchedValues;
import dev.sluice.ui.runs.ChangeTable;
import dev.sluice.ui.runs.RunsView;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One request for approval, with all that would be done if it is approved. */
final class ApprovalCard extends Div {
    private final ApprovalsView.Services services;
    private final Approvals.Waiting asked;
    private final TextField comment = new TextField();
    private final Div foot = div("row wrap answer");
    private final RedrawOnChange stale = new RedrawOnChange("");
    private final Checkbox tick = new Checkbox();
    private final Div refusal = div("");
    private @Nullable ApprovalEditor editor;
    private boolean isSettled;

    /** @param onTick is run when it is ticked or unticked */
    ApprovalCard(ApprovalsView.Services services, Approvals.Waiting asked, Runnable onTick) {
        this.services = services;
        this.asked = asked;
        setClassName("approval-card stack");
        tick.setAriaLabel("Select: " + Texts.shorten(asked.message(), 100));
        tick.addValueChangeListener(_ -> onTick.run());
        Div head = div(
                "row asked",
                tick,
                Components.titled(
                        asked.label(), "%s / %s · for %s".formatted(asked.flow(), asked.action(), asked.user())),
                new TimeLabel(asked.askedAt(), "caption"));
        if (asked.rehearsal()) head.addComponentAtIndex(2, chip("", "flask-conical", "Rehearsal"));
        if (services.runs().find(services.caller(), asked.run()).isPresent())
            head.add(RunsView.link("Open the run", asked.run()));
        add(head);
        if (!asked.message().equals(asked.label())) add(span("message", asked.message()));
        add(new UnvouchedValues(asked.unvouched()));
        boolean isCall = asked.tool() != null;
        if (isCall && !asked.input().isEmpty())
            add(Components.value("Input", "to %s, as it was asked for".formatted(asked.tool()), asked.input()));
        if (isCall)
            asked.input()
                    .forEachEntry((name, value) -> value.stringValueOpt()
                            .flatMap(id -> services.labels().create().inFlow(asked.flow(), id))
                            .ifPresent(label -> add(caption("%s is %s.".formatted(name, label)))));
        if (!asked.pinned().isEmpty()) add(Components.value("Fixed by the flow", "", asked.pinned()));
        if (!asked.changes().isEmpty())
            add(new ChangeTable(asked.changes(), services.labels().create()));
        if (!asked.editable().isEmpty()) offerEdits(isCall);
        comment.setAriaLabel("Comment");
        comment.setPlaceholder(
                asked.tool() == null
                        ? "A comment. With a no, the caller may read it"
                        : "A comment. With a no, the agent reads it");
        comment.setValueChangeMode(ValueChangeMode.EAGER);

        boolean isSuspect = !asked.unvouched().isEmpty();
        foot.add(
                comment,
                div("row caption lapse", new Span("Lapses"), new TimeLabel(asked.expiresAt(), "")),
                isSuspect ? primary("Deny", "x", () -> answer(false)) : button("Deny", "x", () -> answer(false)),
                isSuspect
                        ? button("Approve", "check", () -> answer(true))
                        : primary("Approve", "check", () -> answer(true)));
        refusal.setVisible(false);
        add(stale, refusal, foot);
        showStale(asked.stale());
    }

    /** A node's variables are there to be read and changed. Most calls are approved as they are. */
    private void offerEdits(boolean isCall) {
        Div place = div("stack edits");
        Runnable open = () -> {
            editor = new ApprovalEditor(
                    asked,
                    services.labels().create(),
                    () -> new Pickers(
                            services.data(),
                            services.caller(),
                            services.catalog().snapshot().schema(),
                            false));
            place.removeAll();
            place.add(editor);
        };
        if (isCall) place.add(div("row", Components.linkButton("Edit before approving", "pencil", open)));
        else open.run();
        add(place);
    }

    /** A refusal stays on the card, as several may be answered at once. Gives whether the answer was taken. */
    boolean answer(boolean approve) {
        JsonNode values = editor == null || !approve ? Json.object() : editor.values();
        Approvals.Answered answered;
        try {
            answered = services.approvals()
                    .answer(
                            Approver.of(services.caller()),
                            asked.id(),
                            new Approvals.Answer(approve, comment.getValue(), values));
        } catch (Failure refused) {
            showRefusal(refused);
            return false;
        }
        showRefusal(null);
        showStale(answered.stale());
        if (!approve) settle("You denied this");
        else if (answered.stale() != null) settle("Nothing was saved. The agent is told why, and may ask again");
        else if (values.isEmpty()) settle("You approved this");
        else
            settle("You approved this with your changes"
                    + (asked.tool() == null ? "" : ". If a rule refuses them, you get a notification"));
        return true;
    }

    private void showRefusal(@Nullable Failure refused) {
        if (editor != null) editor.show(refused == null ? List.of() : refused.problems());
        refusal.removeAll();
        refusal.setVisible(refused != null);
        if (refused != null)
            refusal.add(Components.notice(
                    "danger",
                    "circle-x",
                    "Your answer was not taken. "
                            + refused.asProblems().stream()
                                    .limit(5)
                                    .map(editor == null ? Problem::message : editor::inWords)
                                    .collect(joining(" "))));
    }

    boolean isTicked() {
        return tick.getValue();
    }

    /** What may come from planted instructions has to be read, so it is ticked only by hand. */
    void tickWithAll(boolean ticked) {
        if (!isSettled && (!ticked || asked.unvouched().isEmpty())) tick.setValue(ticked);
    }

    boolean isSettled() {
        return isSettled;
    }

    void showStale(@Nullable String reason) {
        stale.show(Optional.ofNullable(reason), () -> {
            if (reason != null) stale.add(Components.notice("warning", "triangle-exclamation-point", reason));
        });
        stale.setVisible(reason != null);
    }

    void settle(String how) {
        if (isSettled) return;
        isSettled = true;
        addClassName("settled");
        tick.setValue(false);
        tick.setEnabled(false);
        if (editor != null) editor.setReadOnly();
        foot.removeAll();
        foot.add(Components.notice("grow", "check", how));
    }
}
