package dev.sluice.ui.batches;

import static dev.sluice.ui.kit.Components.caption;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.combobox.ComboBox;
import com.vaadin.flow.component.html.H3;
import com.vaadin.flow.component.textfield.IntegerField;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.batch.BatchStarter;
import dev.sluice.batch.NewBatch;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.data.Criteria;
import dev.sluice.flow.Action;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.variable.Param;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.form.ValueFields;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.RedrawOnChange;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Asks which action a new batch runs, where its rows come from, and what is the same for all of them. */
public final class BatchDialog {
    private record Choice(String flow, Action action, boolean isDraft) {
        NewBatch with(JsonNode params, int atOnce) {
            return new NewBatch(flow, action.name(), isDraft, params, atOnce);
        }

        @Override
        public String toString() {
            return flow + " / " + action.name() + (isDraft ? " (draft)" : "");
        }
    }

    private final Factory services;
    private final BatchSource source;
    private final ComboBox<Choice> action = new ComboBox<>("Action");
    private final RedrawOnChange fixed = new RedrawOnChange("stack");
    private final IntegerField atOnce = new IntegerField("Rows at a time");
    private final Modal modal;

    private @Nullable FlowContext context;
    private @Nullable ValueFields values;

    /** @param source is given what to call when the params that its rows give have changed */
    private BatchDialog(Factory services, String title, String ifNoAction, Function<Runnable, BatchSource> source) {
        this.services = services;
        this.source = source.apply(this::showFixed);
        List<Choice> choices = choices();
        action.setItems(choices);
        action.setPlaceholder("Choose…");
        action.setWidthFull();
        atOnce.setValue(NewBatch.USUAL_AT_ONCE);
        atOnce.setMin(1);
        atOnce.setMax(NewBatch.MAX_AT_ONCE);
        fixed.setVisible(false);

        modal = new Modal(title).wide();
        if (choices.isEmpty()) {
            modal.closable().body().add(Components.notice("", "info", ifNoAction));
            return;
        }
        modal.body()
                .add(
                        caption(
                                "Each row is a rehearsal, as you, with the real model and data. Nothing is saved until you commit. Requests that only read are sent, and approvers are notified. Other calls, such as mail, are held back."),
                        action,
                        this.source.fields(),
                        fixed,
                        atOnce);
        modal.withAction("Rehearse", this::start);
        action.addValueChangeListener(_ -> modal.attempt(this::choose));
        if (choices.size() == 1) action.setValue(choices.getFirst());
    }

    /** Of the flows that the caller edits. A draft is listed where it differs from what is published. */
    private List<Choice> choices() {
        User caller = services.caller();
        CatalogSnapshot snapshot = services.catalog().snapshot();
        List<Choice> choices = new ArrayList<>();
        for (StoredFlow flow : services.drafts().list(caller)) {
            if (!flow.isEditedBy(caller)) continue;
            CatalogSnapshot.FlowVersion live = snapshot.flows().get(flow.name());
            if (live != null) live.flow().actions().forEach(one -> choices.add(new Choice(flow.name(), one, false)));
            if (flow.hasUnpublishedChanges(snapshot))
                flow.readDraft().actions().forEach(one -> choices.add(new Choice(flow.name(), one, true)));
        }
        choices.removeIf(choice -> choice.action().isPrivate() || !source.canFeed(choice.action()));
        return choices;
    }

    private void choose() {
        context = null;
        showFixed();
        if (action.isEmpty()) return;
        NewBatch wanted = action.getValue().with(Json.object(), NewBatch.USUAL_AT_ONCE);
        context = services.starter().action(services.caller(), wanted);
        source.feed(wanted, context);
        showFixed();
    }

    /** Asks for the params that no row gives, and keeps what has been typed for them. */
    private void showFixed() {
        FlowContext chosen = context;
        List<Param> asked = chosen == null
                ? List.of()
                : source.params()
                        .map(ofRows -> chosen.action().inputs().stream()
                                .filter(param -> !ofRows.contains(param.name()))
                                .toList())
                        .orElse(List.of());
        fixed.setVisible(!asked.isEmpty());
        fixed.show(asked, () -> {
            ValueFields before = values;
            JsonNode typed = before == null
                    ? Json.object()
                    : Failure.attempt(before::values).orElseGet(Json::object);
            values = new ValueFields(
                    asked, typed, Param::isNeeded, services.labels().create().references());
            fixed.add(new H3("The same for every row"), values);
        });
    }

    private void start() {
        if (action.isEmpty()) throw Failure.validation("Choose an action.");
        NewBatch wanted = action.getValue()
                .with(
                        values == null ? Json.object() : values.values(),
                        atOnce.getOptionalValue().orElse(0));
        modal.finishInBackground(
                "Checking every row",
                source.starting(services.caller(), wanted),
                batch -> UI.getCurrent().navigate(BatchView.class, BatchView.parameters(batch.id())));
    }

    @SpringComponent
    public record Factory(
            CurrentUser currentUser,
            BatchStarter starter,
            Drafts drafts,
            Catalog catalog,
            ReferenceLabels.Factory labels)
            implements ScreenServices {
        public boolean isOfferedTo(User caller) {
            return !drafts.flowsWhere(flow -> flow.isEditedBy(caller)).isEmpty();
        }

        void openForSheet() {
            new BatchDialog(
                            this,
                            "Run a batch on a sheet",
                            "None of your flows has an action with params, which a sheet's columns would go to.",
                            changed -> new SheetSource(this, changed))
                    .modal.open();
        }

        /** @param count how many objects match */
        public void openForObjects(String objectClass, Criteria criteria, long count) {
            new BatchDialog(
                            this,
                            "Run a batch on %s of %s".formatted(Texts.count(count, "object"), objectClass),
                            "None of your flows has an action that takes a %s. Give one an input data source of that class, a reference to it, or a json param."
                                    .formatted(objectClass),
                            changed -> new ClassSource(starter, objectClass, criteria, changed))
                    .modal.open();
        }
    }
}
