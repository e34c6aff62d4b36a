package dev.sluice.ui.kit;

import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import dev.sluice.flow.provenance.UnvouchedValue;
import dev.sluice.value.Json;
import java.util.List;

/** Shows the values of a call's targets that nothing vouches for, each with the passage where it first appeared. */
public final class UnvouchedValues extends Div {
    public UnvouchedValues(List<UnvouchedValue> values) {
        setClassName("stack");
        setVisible(!values.isEmpty());
        values.forEach(value -> add(card(value)));
    }

    private static Div card(UnvouchedValue value) {
        Div card = div(
                "unvouched",
                div(
                        "row",
                        new Icon("shield-exclamation-point"),
                        span("strong", "Nothing vouches for this value of " + Json.quoted(value.argument()))),
                Components.code(value.value()),
                new Span(value.whereFrom()));
        UnvouchedValue.Passage passage = value.passage();
        if (passage != null)
            card.add(div(
                    "passage", new Span(passage.before()), span("match", passage.match()), new Span(passage.after())));
        return card;
    }
}
