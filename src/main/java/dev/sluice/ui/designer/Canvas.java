package dev.sluice.ui.designer;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.Tag;
import dev.sluice.ui.kit.Assets;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** The Java end of the canvas: it sends scenes, and turns gestures into edits. */
@Tag("sluice-canvas")
final class Canvas extends Component {
    private final Editor editor;

    Canvas(Editor editor) {
        this.editor = editor;
        addAttachListener(attach -> Assets.loadDesigner(attach.getUI()));
        getElement()
                .addEventListener("gesture", event -> act(event.getEventData().path("event.detail")))
                .addEventDetail();
    }

    void draw() {
        editor.action()
                .ifPresent(action ->
                        getElement().setPropertyBean("scene", Scene.of(editor.checked(), action, editor.isEditable())));
        getElement().setProperty("selected", editor.selected());
    }

    /** @param statuses by node id */
    void mark(Map<String, String> statuses) {
        getElement().setPropertyMap("statuses", statuses);
    }

    private void act(JsonNode gesture) {
        String place = gesture.path("place").stringValue();
        var edits = new Edits(editor);
        switch (gesture.path("kind").stringValue()) {
            case "drop" -> edits.drop(gesture.path("item").stringValue(), place);
            case "insert" -> Picker.node(type -> edits.insert(type, place));
            case "addTool" -> Picker.tool(editor.checkAt(place).orElseThrow(), tool -> edits.addTool(place, tool));
            case "remove" -> {
                // The first and last cards stand for the action itself.
                if (!place.equals(editor.actionPlace()) && !place.endsWith("/returns")) edits.remove(place);
            }
            default -> editor.select(place);
        }
    }
}
