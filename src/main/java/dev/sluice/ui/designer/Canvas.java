package dev.sluice.ui.designer;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.Tag;
import dev.sluice.ui.kit.Assets;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The Java end of the canvas: it sends scenes, and hears gestures. frontend/src/canvas/element.tsx is the other end. */
@Tag("sluice-canvas")
final class Canvas extends Component {
    /**
     * @param node the innermost that the place is in
     * @param count how many gestures the browser has made, this one included
     */
    record Gesture(String kind, String place, @Nullable DrawnNode node, String item, int count) {}

    /** Where the browser has a node. An edit whose answer is still on its way may have moved it. */
    record DrawnNode(String id, String place) {}

    private record Selection(String place, int count) {}

    private int heard;

    Canvas(Consumer<Gesture> listener) {
        addAttachListener(attach -> Assets.loadDesigner(attach.getUI()));
        getElement()
                .addEventListener("gesture", event -> {
                    Gesture gesture =
                            Json.MAPPER.treeToValue(event.getEventData().path("event.detail"), Gesture.class);
                    heard = gesture.count();
                    listener.accept(gesture);
                })
                .addEventDetail();
    }

    void draw(Scene scene) {
        getElement().setPropertyBean("scene", scene);
    }

    /** The browser selects at once, and passes over an answer to any gesture but its latest. */
    void select(String place) {
        getElement().setPropertyBean("selection", new Selection(place, heard));
    }

    /** @param statuses by node id */
    void mark(Map<String, String> statuses) {
        getElement().setPropertyMap("statuses", statuses);
    }

    /** @param nodes by their ids */
    void markPinned(List<String> nodes) {
        getElement().setPropertyList("pinned", nodes);
    }
}
