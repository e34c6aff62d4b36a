package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.ThisInstallation;
import dev.sluice.access.TimeZones;
import dev.sluice.server.InstallationProfile;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.PressButton;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.ui.kit.ZoneField;
import dev.sluice.value.Texts;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** What holds for the whole installation, and the other installations that it knows. */
record InstallationPage(Factory services, Runnable refresh) {
    Div page() {
        TimeZones zones = services.zones();
        InstallationProfile profile = services.installation().profile();
        Div page = SettingsView.page(
                "Installation",
                "What holds for everyone.",
                new Span(),
                Stream.of(
                        div(
                                "entry",
                                Components.tile("tag", false),
                                Components.titled(
                                        "Name and colour",
                                        profile.name() == null
                                                ? "None. Give it a name, so that nobody mistakes production for test."
                                                : profile.name() + ", in " + profile.colour()),
                                iconButton(
                                        "Edit the name and colour",
                                        "pencil",
                                        () -> Modal.edit(
                                                () -> Optional.of(
                                                        services.installation().profile()),
                                                this::nameEditor))),
                        div(
                                "entry",
                                Components.tile("clock", false),
                                Components.titled(
                                        "Time zone", zones.installation().getId()),
                                iconButton(
                                        "Edit the time zone",
                                        "pencil",
                                        () -> Modal.edit(
                                                () -> Optional.of(zones.chosenForInstallation()), this::zoneEditor))),
                        automations(profile.automations()),
                        mail(profile.outgoingMail())));
        page.add(services.others().create(refresh));
        return page;
    }

    private Div automations(boolean isOn) {
        return switchEntry(
                "Automations",
                "zap",
                "Schedules, data changes, polls, mailboxes, failure triggers, and chats in Slack and Telegram.",
                isOn,
                isOn
                        ? "Nothing will start by itself, and a run that a trigger has queued or that waits will go no further. Endpoints, chats in the app and Run now keep working."
                        : "They start runs from now on, and nothing is made up for. If this is a copy of production, first check its values, secrets and connections.",
                new InstallationProfile.Edit(null, null, !isOn, null));
    }

    private Div mail(boolean isOn) {
        return switchEntry(
                "Outgoing mail",
                "mail",
                "What flows send with Send email, and notifications by mail.",
                isOn,
                isOn
                        ? "Runs will go on as if their emails had been sent, and their logs will say that they were not."
                        : "Emails will reach their recipients from now on. Those that were not sent stay so.",
                new InstallationProfile.Edit(null, null, null, !isOn));
    }

    private Div switchEntry(
            String title, String icon, String about, boolean isOn, String consequence, InstallationProfile.Edit edit) {
        String verb = isOn ? "Turn off" : "Turn on";
        String deed = verb + " " + title.toLowerCase(Locale.ROOT);
        PressButton turn = iconButton(
                deed,
                isOn ? "power-off" : "power",
                () -> Modal.confirm(deed + "?", consequence, verb, () -> {
                    change(edit);
                }));
        return div(
                "entry",
                Components.tile(icon, false),
                Components.titled(title, about),
                isOn ? chip("success", "circle-check", "On") : chip("warning", "power-off", "Off"),
                turn);
    }

    private Modal nameEditor(InstallationProfile profile) {
        TextField name = Components.textField(
                "Name",
                requireNonNullElse(profile.name(), ""),
                "Shown above every screen, also before signing in. Leave it empty for none.");
        Select<InstallationProfile.Colour> colour = SettingsView.choice(
                "Colour",
                List.of(InstallationProfile.Colour.values()),
                profile.colour(),
                one -> Texts.label(one.toString()));
        return new Modal("The installation's name and colour", name, colour).withAction("Save", () -> {
            change(new InstallationProfile.Edit(name.getValue(), colour.getValue(), null, null));
        });
    }

    /** The band is outside this page, and should follow at once. */
    private void change(InstallationProfile.Edit edit) {
        services.installation().change(services.caller(), edit);
        UI.getCurrent().getPage().reload();
    }

    private Modal zoneEditor(Optional<ZoneId> chosen) {
        ZoneField zone = new ZoneField(chosen.map(ZoneId::getId).orElse(null), "UTC")
                .labelled(
                        "Where days begin for date filters, grants and $today, and the clock of the schedules that name no zone. One whose next run is already past in the new zone starts at once. A user can have their own zone.");
        return new Modal("The installation's time zone", zone).withAction("Save", () -> {
            services.zones().setInstallation(services.caller(), zone.name());
            UI.getCurrent().getPage().reload();
        });
    }

    @SpringComponent
    record Factory(
            CurrentUser currentUser,
            TimeZones zones,
            ThisInstallation installation,
            OtherInstallationsSection.Factory others)
            implements ScreenServices {
        Div create(Runnable refresh) {
            return new InstallationPage(this, refresh).page();
        }
    }
}
