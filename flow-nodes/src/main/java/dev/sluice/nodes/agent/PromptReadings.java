package dev.sluice.nodes.agent;

import dev.sluice.flow.Frame;
import dev.sluice.flow.Scope;
import dev.sluice.flow.provenance.BindingLabels;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.provenance.Reading;
import dev.sluice.flow.setting.Prompt;
import org.jspecify.annotations.Nullable;

/** Where the text of an agent's prompts comes from. This is a stored format. */
public record PromptReadings(Reading system, Reading task, Reading goal) {
    static final PromptReadings VOUCHED =
            new PromptReadings(Reading.of(Label.VOUCHED), Reading.of(Label.VOUCHED), Reading.of(Label.VOUCHED));

    /** @param isAssigned another agent's model has written the task */
    static PromptReadings of(Agent agent, boolean isAssigned, Frame frame, Scope scope) {
        var labels = new BindingLabels(frame);
        return new PromptReadings(
                read(agent.system(), labels, scope),
                isAssigned ? Reading.NOTHING : read(agent.task(), labels, scope),
                read(agent.goal(), labels, scope));
    }

    boolean areAllVouched() {
        return isPlain(system) && isPlain(task) && isPlain(goal);
    }

    private static boolean isPlain(Reading reading) {
        return reading.label().isVouched() && !reading.label().isPrivate();
    }

    private static Reading read(@Nullable Prompt prompt, BindingLabels labels, Scope scope) {
        return prompt == null
                ? Reading.of(Label.VOUCHED)
                : labels.read(prompt.text().template(), scope);
    }
}
