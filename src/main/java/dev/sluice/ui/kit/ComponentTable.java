package dev.sluice.ui.kit;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.dom.Element;
import java.util.List;
import java.util.stream.Stream;

/** A table whose cells are components. It scrolls sideways where it is too wide. */
public final class ComponentTable extends Div {
    private final Element body = new Element("tbody");
    private final List<String> headers;

    public ComponentTable(String name, List<String> headers) {
        this.headers = headers;
        var head = new Element("tr");
        headers.forEach(header ->
                head.appendChild(new Element("th").setAttribute("scope", "col").setText(header)));
        setClassName("rows");
        getElement()
                .setAttribute("tabindex", "0")
                .appendChild(new Element("table")
                        .setAttribute("aria-label", name)
                        .appendChild(new Element("thead").appendChild(head), body));
    }

    public void add(String classes, Stream<? extends Component> cells) {
        Element row = new Element("tr").setAttribute("class", classes);
        // A phone shows a row as a card, where each cell needs its own header.
        cells.forEach(cell -> row.appendChild(new Element("td")
                .setAttribute("data-header", headers.get(row.getChildCount()))
                .appendChild(cell.getElement())));
        body.appendChild(row);
    }
}
