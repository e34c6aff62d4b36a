package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.primary;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H3;
import com.vaadin.flow.component.html.NativeButton;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.publish.Examples;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;

/** The examples, each as a card. */
final class ExampleGallery extends Div {
    /** @param suggest whether the first is the thing to do on this screen */
    ExampleGallery(CurrentUser currentUser, Examples examples, Catalog catalog, boolean suggest) {
        Div cards = div("gallery");
        for (Examples.Example example : examples.list()) {
            boolean suggested = suggest && cards.getComponentCount() == 0;
            Div card = div(
                    "stack example",
                    div("row", Components.tile("bot", suggested), new H3(example.label())),
                    span("caption grow", example.description()));
            Runnable add = () -> {
                examples.add(currentUser.get(), example.name());
                DesignerView.open(example.name());
            };
            if (example.available()) {
                NativeButton button =
                        suggested ? primary("Add the example", "", add) : button("Add the example", "", add);
                button.setAriaLabel("Add the example " + example.label());
                card.add(div("row", button));
            } else {
                card.add(div(
                        "row",
                        chip(
                                "",
                                "check",
                                catalog.snapshot().flows().containsKey(example.name())
                                        ? "Added"
                                        : "A name that it needs is taken")));
            }
            cards.add(card);
        }
        setClassName("stack");
        add(
                Components.heading(
                        "Examples",
                        "Each runs at once on a scripted model, through the real interpreter, tools and database."),
                cards);
    }
}
