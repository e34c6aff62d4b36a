package dev.sluice.flow.trigger;

import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.value.Type;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Kind(
        name = "failure",
        label = "When a run fails",
        icon = "siren",
        help =
                "Runs the action for each failed run of this flow's other actions. It fills the text params run, action, trigger, node, code and message.")
public record FailureTrigger(
        @Help(Trigger.ID) @EditedAs(Control.ONLY_IF_WRONG) @Nullable
        String id,

        @Help(
                "The service account that its runs act as. They get the text params run, action, trigger, node, code and message.")
        RunAs runAs,

        @Help(Trigger.RETRIES) @Range(max = 10) @Default("4")
        int retries,

        @Help(HighRisk.HELP) List<HighRisk> allowHighRisk)
        implements Trigger, Checked {
    public static final List<String> PARAMS = List.of("run", "action", "trigger", "node", "code", "message");

    @Override
    public String title() {
        return "When a run fails";
    }

    @Override
    public RunAs serviceAccount() {
        return runAs;
    }

    @Override
    public void check(Check check) {
        requireHighRiskAllowed(check);
        requireParams(PARAMS, "type", check);
        check.context().action().params().stream()
                .filter(param -> PARAMS.contains(param.name()) && (param.type() != Type.STRING || param.list()))
                .forEach(param -> check.problem(
                        this,
                        "type",
                        "This gives %s as text, and the param is %s.".formatted(param.name(), param.valueType())));
    }
}
