package dev.sluice.flow.setting;

import dev.sluice.flow.check.Check;
import dev.sluice.flow.setting.FlowRef.UsesFlow;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Inline;
import java.util.List;

/** An action of the flow that the node or tool names, which is not private. */
@Inline
public record FlowActionRef(String name) implements Ref {
    @Override
    public String noun() {
        return "public action";
    }

    @Override
    public List<String> choices(Check check) {
        // With no flow to go by, the problem is the flow's.
        return check.enclosing(UsesFlow.class)
                .flatMap(owner -> owner.flow().in(check.context()))
                .map(version -> Named.names(version.flow().actions().stream()
                        .filter(action -> !action.isPrivate())
                        .toList()))
                .orElse(name.isEmpty() ? List.of() : List.of(name));
    }
}
