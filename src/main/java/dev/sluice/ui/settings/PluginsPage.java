package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.NativeButton;
import dev.sluice.access.User;
import dev.sluice.plugin.Plugin;
import dev.sluice.plugin.Plugins;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.ReferenceButton;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.stream.Stream;

/** This server's plug-ins: what each adds, with its reference page, or why it did not load. */
record PluginsPage(User admin, Plugins plugins) {
    Div page() {
        List<Plugin> all = plugins.list(admin);
        Div page = SettingsView.page(
                "Plug-ins",
                "The jars that were in %s when this server started. Each runs with all of the server's rights."
                        .formatted(plugins.folder()),
                new Div(),
                all.stream()
                        .flatMap(plugin -> Stream.concat(
                                Stream.of(entry(plugin)), plugin.adds().stream().map(this::entry))));
        page.addClassName("plugins");
        if (all.isEmpty())
            page.add(Components.empty(
                    "puzzle",
                    "No plug-ins",
                    "A plug-in adds nodes, tools and triggers. Put its jar into that folder, and restart Sluice."));
        return page;
    }

    private static Div entry(Plugin plugin) {
        String problem = plugin.problem();
        String version = plugin.version() == null ? "" : "Version " + plugin.version() + " · ";
        return div(
                "entry",
                Components.tile(problem == null ? "puzzle" : "unplug", false),
                div(
                        "words",
                        span("strong", plugin.file()),
                        caption(version
                                + (problem == null
                                        ? "Adds " + Texts.count(plugin.adds().size(), "type")
                                        : problem))),
                problem == null ? chip("success", "check", "Loaded") : chip("danger", "circle-x", "Did not load"));
    }

    private Div entry(Plugin.Addition added) {
        String title = added.label() + " " + added.kind();
        NativeButton reference = ReferenceButton.of(admin, added.page(), "Reference");
        reference.setAriaLabel("Reference of the " + title);
        return div(
                "entry inner", Components.tile(added.icon(), false), Components.titled(title, added.help()), reference);
    }
}
