package dev.sluice.ui.automations;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.span;
import static java.util.Objects.requireNonNull;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.contextmenu.ContextMenu;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.html.Paragraph;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.router.RouteParameters;
import com.vaadin.flow.router.RouterLink;
import dev.sluice.access.User;
import dev.sluice.flow.ErrorCause;
import dev.sluice.flow.ErrorText;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.trigger.Automation;
import dev.sluice.trigger.AutomationState;
import dev.sluice.ui.designer.DesignerView;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.ErrorNotice;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.RedrawOnChange;
import dev.sluice.ui.kit.StatusBadges;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.ui.runs.RunsView;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Kinds;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** One automation: its trigger, its state, and the buttons that change the state. */
final class AutomationRow extends Div {
    private final RedrawOnChange facts = new RedrawOnChange("row grow");

    /** Redrawn apart from the facts, so that its menu stays open when a run starts. */
    private final RedrawOnChange controls = new RedrawOnChange("row steps");

    private final AutomationsView.Services services;
    private final Runnable changed;

    AutomationRow(AutomationsView.Services services, Runnable changed) {
        this.services = services;
        this.changed = changed;
        setClassName("entry automation");
        add(facts, controls);
    }

    void show(Automation automation) {
        facts.show(automation, () -> facts.add(facts(automation, services.caller())));
        controls.show(
                Arrays.asList(
                        automation.id(),
                        automation.title(),
                        automation.editable(),
                        automation.state().isOn() ? AutomationState.IDLE : automation.state()),
                () -> controls.add(controls(automation)));
    }

    private static List<Component> facts(Automation automation, User reader) {
        var designer = new RouterLink(
                automation.flow() + " / " + automation.action(),
                DesignerView.class,
                new RouteParameters("flow", automation.flow()));
        designer.setClassName("strong clip");
        Div what = div(
                "words",
                designer,
                span(
                        "caption clip",
                        automation.title() + (automation.runAs() == null ? "" : " · as " + automation.runAs())));
        String problem = automation.trouble();
        if (problem != null && automation.state() != AutomationState.ARCHIVED) {
            what.add(div("row", new Icon("triangle-exclamation-point", "warning"), caption(ErrorText.plain(problem))));
            ErrorCause.of(problem)
                    .flatMap(cause -> ErrorNotice.settingsLink(cause, reader))
                    .ifPresent(link -> what.add(div("row", link)));
        }
        Div entry = div("row");
        if (automation.failures() > 0)
            entry.add(chip(
                    "danger",
                    "circle-x",
                    automation.failures() == 1 ? "1 failure" : automation.failures() + " failed in a row"));
        if (automation.queued() > 0)
            entry.add(chip("", "hourglass", String.format(Locale.ROOT, "%,d queued", automation.queued())));
        return List.of(
                Components.tile(
                        Kinds.kind(Kinds.of(Trigger.class).getOrDefault(automation.type(), Trigger.Unknown.class))
                                .icon(),
                        false),
                what,
                entry,
                next(automation),
                last(automation),
                div("state", state(automation)));
    }

    private static Span state(Automation automation) {
        String word = Texts.label(automation.state().toString());
        if (automation.installationOff() && automation.state() == AutomationState.IDLE)
            return chip("warning", "power-off", "Off");
        return switch (automation.state()) {
            case DRAFT -> chip("", "pencil", word);
            case IDLE ->
                automation.trouble() == null
                        ? chip("success", "circle-check", word)
                        : chip("danger", "circle-x", "Can't run");
            case RUNNING -> StatusBadges.chipOf(AutomationState.RUNNING);
            case PAUSED -> chip("warning", "circle-pause", word);
            case DISABLED -> chip("danger", "power-off", word);
            case ARCHIVED -> chip("", "archive", word);
        };
    }

    private static Div next(Automation automation) {
        Instant next = automation.nextAt();
        if (next == null
                && !automation.installationOff()
                && automation.state().isOn()
                && automation.type().equals("schedule"))
            return div("fact", caption("Next"), new Span("No further time"));
        return next == null ? div("fact") : div("fact", caption("Next"), new TimeLabel(next, ""));
    }

    private static Div last(Automation automation) {
        Automation.LastRun run = automation.lastRun();
        if (run == null) return div("fact");
        RouterLink link = RunsView.link("", "automation", requireNonNull(automation.id()));
        link.setClassName("row");
        link.add(
                new Icon(
                        StatusBadges.icon(run.status().toString()), run.status().toString()),
                new TimeLabel(run.startedAt(), ""));
        return div("fact", caption("Last run " + (run.status().hasEnded() ? "" : "is ") + run.status()), link);
    }

    private List<Component> controls(Automation automation) {
        AutomationState state = automation.state();
        if (!automation.editable() || state == AutomationState.ARCHIVED) return List.of();
        if (state == AutomationState.DRAFT) return List.of(caption("Not published"));
        NativeButton more = iconButton("More for " + automation.title(), "ellipsis", () -> {});
        ContextMenu menu = Components.menu(more);
        if (state.isOn() && automation.type().equals("schedule"))
            menu.addItem("Run now", _ -> {
                services.automations().runNow(services.caller(), requireNonNull(automation.id()));
                changed.run();
            });
        if (state != AutomationState.DISABLED)
            menu.addItem("Disable", _ -> setState(automation, AutomationState.DISABLED));
        menu.addItem(
                "Archive",
                _ -> Modal.confirm(
                        "Archive this automation?",
                        automation.title()
                                + ". It can never be turned on again, and its queued runs are skipped. Its past runs stay. For a new automation, delete the trigger and add another.",
                        "Archive",
                        () -> setState(automation, AutomationState.ARCHIVED)));
        return List.of(
                state.isOn()
                        ? button("Pause", "pause", () -> setState(automation, AutomationState.PAUSED))
                        : button(
                                state == AutomationState.PAUSED ? "Resume" : "Turn on",
                                "play",
                                () -> turnOn(automation)),
                more);
    }

    /** Asks first if runs have been held back, as there may be thousands. */
    private void turnOn(Automation shown) {
        UUID id = requireNonNull(shown.id());
        int queued = services.automations().get(services.caller(), id).queued();
        if (queued == 0) {
            setState(shown, AutomationState.IDLE);
            return;
        }
        var skip = new Checkbox("Skip them");
        new Modal(
                        "Turn on this automation?",
                        new Paragraph("%s. It has %s from while it was off."
                                .formatted(shown.title(), Texts.count(queued, "queued run"))),
                        skip,
                        caption("Otherwise they start now, on the version that is published."))
                .withAction("Turn on", () -> {
                    services.automations().set(services.caller(), id, AutomationState.IDLE, skip.getValue());
                    changed.run();
                })
                .open();
    }

    private void setState(Automation automation, AutomationState state) {
        services.automations().set(services.caller(), requireNonNull(automation.id()), state, false);
        changed.run();
    }
}
