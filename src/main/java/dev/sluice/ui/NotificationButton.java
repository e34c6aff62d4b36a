package dev.sluice.ui;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.router.Location;
import dev.sluice.access.User;
import dev.sluice.notification.Notification;
import dev.sluice.notification.Notifications;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.PressButton;
import dev.sluice.ui.kit.TimeLabel;
import java.time.Duration;
import java.util.List;

/** Says how many notifications are unread, and opens them. */
final class NotificationButton extends PressButton {
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(5);
    private static final int SHOWN = 50;

    private final CurrentUser currentUser;
    private final Notifications notifications;
    private final CountBadge count = new CountBadge();

    NotificationButton(CurrentUser currentUser, Notifications notifications) {
        super("icon-button bell", () -> {});
        this.currentUser = currentUser;
        this.notifications = notifications;

        setTitle("Notifications");
        add(new Icon("bell"), count);
        onPress(this::open);
        User caller = currentUser.get();
        show(notifications.unread(caller));
        addAttachListener(
                _ -> BackgroundTask.poll(POLL_INTERVAL, this, () -> notifications.unread(caller), this::show));
    }

    private void show(int unread) {
        count.show(unread);
        setAriaLabel(unread == 0 ? "Notifications" : "Notifications, %d unread".formatted(unread));
    }

    private void open() {
        List<Notification> newest =
                notifications.list(currentUser.get(), null, SHOWN).items();
        Modal modal = new Modal("Notifications").wide().closable();
        Div list = div("list");
        for (Notification one : newest) {
            Div head = div("row", span("strong grow", one.title()), new TimeLabel(one.at(), "caption"));
            if (!one.read()) head.addComponentAtIndex(1, chip("accent", "", "New"));
            list.add(Components.pressable(
                    "entry",
                    () -> {
                        modal.close();
                        var location = new Location(one.link());
                        UI.getCurrent().navigate(location.getPath(), location.getQueryParameters());
                    },
                    div("words", head, caption(one.text()))));
        }
        modal.body()
                .add(
                        newest.isEmpty()
                                ? Components.empty(
                                        "bell",
                                        "Nothing needs your attention",
                                        "You hear here when something waits for your approval, or an automation of yours is disabled.")
                                : list);
        modal.open();
        if (!newest.isEmpty())
            notifications.markRead(currentUser.get(), newest.getFirst().id());
        show(0);
    }
}
