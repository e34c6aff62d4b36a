package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.caption;

import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.data.DataGate;
import dev.sluice.data.DataWriter;
import dev.sluice.data.FileContent;
import dev.sluice.flow.Action;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.approval.Approval;
import dev.sluice.flow.approval.ApprovalRange;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.provenance.ExpectedLabels;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.flow.variable.Param;
import dev.sluice.policy.Allowances;
import dev.sluice.run.RunnableActions;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.live.LiveRun;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.form.ValueFields;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.FilePicker;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Asks for what a run of the draft needs.
 *
 * @param requireShown throws if the stored draft is no longer the one that the person is looking at
 */
public record DraftRunDialog(Factory services, String flow, String action, boolean isRehearsal, Runnable requireShown) {
    /**
     * @param first is for the run before it is stored
     * @param typed the params as they were typed
     */
    public record Wanted(RunInput start, Consumer<LiveRun> first, JsonNode typed) {}

    public void open(JsonNode last, Consumer<Wanted> begin) {
        FlowContext context = draft();
        boolean hasAgents =
                Shapes.all(ListedTool.class, context.flow()).findAny().isPresent();
        if (ArgumentReader.names(context.action()).isEmpty() && !hasAgents) {
            begin.accept(wanted(Json.object(), Map.of(), ApprovalRange.AS_BUILT));
            return;
        }
        ValueFields fields = fields(services.labels().create(), context.action(), last);
        Map<String, FilePicker> pickers = new LinkedHashMap<>();
        for (String source :
                ArgumentReader.fileInputs(context.action(), context.catalog().schema())) {
            pickers.put(source, new FilePicker(FileContent.MAX_MB));
            fields.add(
                    caption("A new file for %s, which is saved only if the flow persists it:".formatted(source)),
                    pickers.get(source));
        }
        Select<ApprovalRange> approvals = approvals();
        approvals.setVisible(hasAgents);
        String verb = isRehearsal ? "Rehearse" : "Run";
        new Modal(
                        verb + " " + action,
                        fields,
                        approvals,
                        caption(
                                isRehearsal
                                        ? "This runs the draft as you, with the real model and data. Nothing is saved or sent."
                                        : "This runs the draft as you, on real data."))
                .withAction(verb, () -> begin.accept(wanted(fields.values(), pickers, approvals.getValue())))
                .open();
    }

    public static ValueFields fields(ReferenceLabels labels, Action action, JsonNode given) {
        ObjectNode shown = Json.object();
        given.forEachEntry((name, value) -> shown.set(
                name,
                Named.find(action.dataSources(), name).isEmpty()
                        ? value
                        : Json.of(value.valueStream()
                                .map(object -> object.isObject() ? object.path("id") : object)
                                .toList())));
        return new ValueFields(action.inputs(), shown, Param::isNeeded, labels.references());
    }

    private Select<ApprovalRange> approvals() {
        Map<ApprovalRange, String> choices = new LinkedHashMap<>();
        choices.put(ApprovalRange.AS_BUILT, "As the tools say");
        choices.put(new ApprovalRange(Approval.PERSON, Approval.PERSON), "Ask before every action and save");
        if (services.allowances().mayLowerApprovals(services.caller()))
            choices.put(new ApprovalRange(Approval.NONE, Approval.NONE), "Skip the tools' approvals");
        Select<ApprovalRange> select =
                Components.select("Approvals", choices.keySet(), ApprovalRange.AS_BUILT, _ -> {});
        select.setLabel("Approvals");
        select.setItemLabelGenerator(choices::get);
        return select;
    }

    private FlowContext draft() {
        try {
            return services.runnables().draft(services.caller(), flow, action);
        } finally {
            // Afterwards, so that no change can come between the check and the reading.
            requireShown.run();
        }
    }

    private Wanted wanted(JsonNode given, Map<String, FilePicker> pickers, ApprovalRange approvals) {
        User caller = services.caller();
        FlowContext context = draft();
        ArgumentReader arguments = services.runnables().arguments(caller, context);
        Arguments params = arguments.read(given, ValueType.Spelling.TEXT_TOO, "");
        DataWriter database =
                services.data().insideFlow(caller, context.catalog().schema());
        List<UUID> staged = new ArrayList<>();
        pickers.forEach((source, picker) -> {
            if (picker.hasFile())
                staged.addAll(arguments.addFiles(params, source, List.of(picker.content()), database));
        });
        var start = new RunInput(
                caller,
                context,
                params.from(ExpectedLabels.asTriggered(context.action())),
                services.runnables()
                        .withApprovals(
                                RunOrigin.of("the designer").as(isRehearsal ? Rehearsal.by(caller) : null),
                                approvals,
                                caller,
                                context));
        return new Wanted(start, run -> services.data().giveFiles(staged, run.id()), given);
    }

    @SpringComponent
    public record Factory(
            CurrentUser currentUser,
            Allowances allowances,
            RunnableActions runnables,
            DataGate data,
            ReferenceLabels.Factory labels)
            implements ScreenServices {
        public DraftRunDialog create(String flow, String action, boolean isRehearsal) {
            return new DraftRunDialog(this, flow, action, isRehearsal, () -> {});
        }

        DraftRunDialog create(DraftEditor editor, String action, boolean isRehearsal) {
            return new DraftRunDialog(this, editor.stored().name(), action, isRehearsal, editor::requireSaved);
        }
    }
}
