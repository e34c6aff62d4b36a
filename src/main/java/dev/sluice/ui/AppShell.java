package dev.sluice.ui;

import com.vaadin.flow.component.page.AppShellConfigurator;
import com.vaadin.flow.component.page.Inline;
import com.vaadin.flow.component.page.Push;
import com.vaadin.flow.server.AppShellSettings;
import dev.sluice.ui.kit.Assets;

@Push
public class AppShell implements AppShellConfigurator {
    @Override
    public void configurePage(AppShellSettings settings) {
        settings.setPageTitle("Sluice");
        settings.addLink("icon", Assets.url("logo.svg"));
        settings.addLink("stylesheet", Assets.url("sluice.css"));
        settings.addInlineWithContents(
                "<script type=\"module\" src=\"%s\"></script>".formatted(Assets.url("app.js")), Inline.Wrapping.NONE);
    }
}
