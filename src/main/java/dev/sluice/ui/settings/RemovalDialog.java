package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H3;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.html.Paragraph;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Formats;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenLink;
import dev.sluice.uses.Resource;
import dev.sluice.uses.Use;
import dev.sluice.uses.Uses;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Asks before something is deleted or deactivated, and first names what uses it. */
@SpringComponent
public record RemovalDialog(CurrentUser currentUser, Uses uses) {

    NativeButton deleteButton(Resource resource, String name, String consequence, Runnable delete, Runnable refresh) {
        return iconButton(
                "Delete " + name,
                "trash",
                () -> open(resource, "Delete", name, consequence, () -> {
                    delete.run();
                    refresh.run();
                }));
    }

    void open(Resource resource, String verb, String name, String consequence, Runnable remove) {
        List<Use> shown = new ArrayList<>(uses.of(currentUser.get(), resource));
        Div place = div("stack");
        show(shown, place);
        new Modal("%s %s?".formatted(verb, name), new Paragraph(consequence), place)
                .withAction(verb, () -> {
                    List<Use> now = uses.of(currentUser.get(), resource);
                    if (!Set.copyOf(shown).containsAll(now)) {
                        shown.clear();
                        shown.addAll(now);
                        show(now, place);
                        throw Failure.conflict(
                                "Something has begun to use it since you opened this. Look at the list again, and then decide.");
                    }
                    remove.run();
                })
                .open();
    }

    void showUses(Resource resource, String name) {
        Div place = div("stack");
        show(uses.of(currentUser.get(), resource), place);
        new Modal(name, place).closable().open();
    }

    private static void show(List<Use> found, Div place) {
        place.removeAll();
        if (found.isEmpty()) {
            place.add(Components.notice("", "circle-check", "Nothing that you can see uses it."));
            return;
        }
        Div list = div("list uses");
        place.add(new H3("What uses it (%s)".formatted(Formats.number(found.size()))), list);
        Components.addInParts(
                list,
                found,
                use -> div(
                        "entry",
                        div("words", new ScreenLink(use.name(), use.link()), caption(use.detail())),
                        chip("", "", Texts.label(use.kind().toString()))));
    }
}
