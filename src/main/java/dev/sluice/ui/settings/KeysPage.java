package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.component.textfield.TextField;
import dev.sluice.access.ApiKeys;
import dev.sluice.access.User;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.TimeLabel;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/** One user's API keys. */
record KeysPage(CurrentUser currentUser, ApiKeys keys, User user, Runnable refresh) {
    private static final List<Integer> DAYS = List.of(0, 7, 30, 90, 365);

    static void open(CurrentUser currentUser, ApiKeys keys, User user) {
        Modal modal = new Modal(user.name()).wide().closable();
        fill(modal, currentUser, keys, user);
        modal.open();
    }

    private static void fill(Modal modal, CurrentUser currentUser, ApiKeys keys, User user) {
        modal.body().removeAll();
        modal.body().add(new KeysPage(currentUser, keys, user, () -> fill(modal, currentUser, keys, user)).page());
    }

    Div page() {
        return SettingsView.page(
                "API keys",
                "A program sends one as Authorization: Bearer <key>.",
                button("Create a key", "plus", this::createKey),
                keys.list(currentUser.get(), user.name()).stream().map(this::entry));
    }

    private Div entry(ApiKeys.Listed key) {
        Div entry = div(
                "entry",
                new Icon("key-round"),
                Components.titled(key.name().isEmpty() ? "Unnamed" : key.name(), "sl_…" + key.ending()));
        Instant end = key.expiresAt();
        if (end == null) entry.add(caption("Never expires"));
        else if (end.isBefore(Instant.now())) entry.add(chip("warning", "clock", "Expired"));
        else entry.add(caption("Expires"), new TimeLabel(end, "caption"));
        entry.add(iconButton(
                "Revoke the key ending in " + key.ending(),
                "trash",
                () -> Modal.confirm("Revoke this key?", "Calls with it are refused from now on.", "Revoke", () -> {
                    keys.revoke(currentUser.get(), user.name(), key.id());
                    refresh.run();
                })));
        return entry;
    }

    private void createKey() {
        TextField name = Components.textField("Name", "", "What it is for.");
        Select<Integer> life =
                SettingsView.choice("Expires", DAYS, 0, days -> days == 0 ? "Never" : "In %d days".formatted(days));
        new Modal("A new key for " + user.name(), name, life)
                .withAction("Create", () -> {
                    var wanted = new ApiKeys.NewKey(
                            name.getValue().strip(),
                            life.getValue() == 0
                                    ? null
                                    : Instant.now()
                                            .plus(Duration.ofDays(life.getValue()))
                                            .truncatedTo(ChronoUnit.SECONDS)
                                            .toString());
                    String key = keys.issue(currentUser.get(), user.name(), wanted, Optional.empty())
                            .key();
                    refresh.run();
                    var shown = new Modal("The new key", Components.value("Key", "shown only this once", key));
                    // A stray Esc would lose it for good.
                    shown.setCloseOnEsc(false);
                    shown.closable().open();
                })
                .open();
    }
}
