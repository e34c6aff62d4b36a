package dev.sluice.plugin;

import dev.sluice.flow.Node;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Tool;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.trigger.Poller;
import dev.sluice.flow.trigger.PollingTrigger;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What a plug-in can add kinds of. Effects are not among them, as no flow names one: nodes and tools just make them. */
public enum ExtensionPoint {
    NODE(NodeType.class),
    TOOL(Tool.class),
    TRIGGER(PollingTrigger.class);

    private final Class<?> family;

    ExtensionPoint(Class<?> family) {
        this.family = family;
    }

    /** Those whose interface the class implements. A kind has exactly one. */
    static List<ExtensionPoint> of(Class<?> type) {
        return Stream.of(values())
                .filter(point -> point.family.isAssignableFrom(type))
                .toList();
    }

    Class<?> family() {
        return family;
    }

    /** The interface among whose kinds a name must be unique. Triggers that poll share theirs with those that don't. */
    Class<?> namespace() {
        return this == TRIGGER ? Trigger.class : family;
    }

    /** The settings that Sluice puts beside a kind's own, in the same JSON object. */
    List<Setting> commonSettings() {
        List<Setting> around = switch (this) {
            case NODE -> Shapes.settings(Node.class);
            case TOOL -> Shapes.settings(ListedTool.class);
            case TRIGGER -> Shapes.settings(Poller.class);
        };
        return around.stream().filter(setting -> !setting.isFlat()).toList();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
