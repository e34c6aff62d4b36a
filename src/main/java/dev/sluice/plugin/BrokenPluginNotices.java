package dev.sluice.plugin;

import dev.sluice.notification.Notifications;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** At the start, tells the log and the admins of each plug-in that did not load, even if no flow uses it yet. */
@Component
final class BrokenPluginNotices {
    BrokenPluginNotices(Plugins plugins, Notifications notifications) {
        for (Plugin plugin : plugins.broken()) {
            String title = "The plug-in %s did not load".formatted(plugin.file());
            LoggerFactory.getLogger(Plugins.class).warn("{}. {}", title, plugin.problem());
            notifications.tellAdminsOnce(
                    title,
                    plugin.problem() + " Flows that use it are out of service until Sluice starts with a working jar.",
                    "settings?tab=plugins");
        }
    }
}
