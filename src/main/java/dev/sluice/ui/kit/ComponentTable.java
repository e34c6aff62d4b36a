package dev.sluice.ui.kit;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.dom.Element;
import java.util.List;
import java.util.stream.Stream;

/** A table whose cells are components. It scrolls sideways where it is too wide. */
public final class ComponentTable extends Div {
    private final Element body = new Element("tbody");

    public ComponentTable(String name, List<String> headers) {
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
        cells.forEach(cell -> row.appendChild(new Element("td").appendChild(cell.getElement())));
        body.appendChild(row);
    }
}
