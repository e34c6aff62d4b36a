package dev.sluice.flow.provenance;

import dev.sluice.flow.Action;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.trigger.ChatTrigger;
import dev.sluice.flow.trigger.DataChange;
import dev.sluice.flow.trigger.FailureTrigger;
import dev.sluice.flow.trigger.FormTrigger;
import dev.sluice.flow.trigger.HttpTrigger;
import dev.sluice.flow.trigger.McpTrigger;
import dev.sluice.flow.trigger.Polled;
import dev.sluice.flow.trigger.Schedule;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.flow.variable.Param;
import dev.sluice.script.Expression;
import dev.sluice.value.Named;
import java.util.List;

/** The labels that an action's names can have in a run, as far as its own triggers tell.  */
public final class ExpectedLabels {
    private ExpectedLabels() {}

    public static Label of(FlowContext context, String name, List<String> steps) {
        return ActionAnalysis.of(context).label(name, steps, given -> given(context.action(), given));
    }

    public static Label of(FlowContext context, Expression expression) {
        Label label = expression.paths(context::hasName).stream()
                .filter(path -> !OriginSearch.isBeyondOutsiders(path.name()))
                .map(path -> of(context, path.name(), path.steps())
                        .and(expression instanceof Expression.Path ? Label.VOUCHED : Label.OUTSIDE))
                .reduce(Label.VOUCHED, Label::and);
        return expression instanceof Expression.Path path
                        && ActionAnalysis.of(context).isTrustedProperty(path.name(), path.steps())
                ? new Label(Label.Trust.VOUCHED, true)
                : label;
    }

    /** For a builder's trial of the action, which must stop what a run from its least trusted trigger would. */
    public static CallerProvenance asTriggered(Action action) {
        return CallerProvenance.giving(action, ofTriggers(action));
    }

    /** Whether any stranger's text can be in it, by a public or signed endpoint or a param that is marked untrusted. */
    public static boolean isFromAStranger(FlowContext context, Expression expression) {
        return expression.paths(context::hasName).stream()
                .flatMap(path -> ActionAnalysis.of(context).origins(path.name(), path.steps()).stream())
                .anyMatch(origin -> origin instanceof Origin.Given given
                        && given(context.action(), given.name()).equals(Label.OUTSIDE));
    }

    private static Label ofTriggers(Action action) {
        return action.triggers().stream().map(ExpectedLabels::of).reduce(Label.VOUCHED, Label::and);
    }

    private static Label given(Action action, String name) {
        Label ofTriggers = ofTriggers(action);
        boolean isUntrusted =
                Named.find(action.params(), name).filter(Param::untrusted).isPresent();
        return isUntrusted ? ofTriggers.and(Label.OUTSIDE) : ofTriggers;
    }

    private static Label of(Trigger trigger) {
        return switch (trigger) {
            case HttpTrigger http -> http.knowsItsCallers() ? Label.VOUCHED : Label.OUTSIDE;
            case FormTrigger form -> form.isPublic() ? Label.OUTSIDE : Label.VOUCHED;
            case Schedule _, ChatTrigger _, McpTrigger _ -> Label.VOUCHED;
            case DataChange _, FailureTrigger _, Polled _, Trigger.Unknown _ -> Label.PRIVATE;
        };
    }
}
