package dev.sluice.flow.setting;

import dev.sluice.flow.check.Check;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Inline;
import java.util.List;
import java.util.Map;

/** A property of the class that the node or tool works on. */
@Inline
public record PropertyRef(String name) implements Ref {
    @Override
    public String noun() {
        return "property";
    }

    @Override
    public List<String> choices(Check check) {
        // With no class to go by, the problem is the data source's.
        return check.subject()
                .map(dataClass -> Named.names(dataClass.allProperties()))
                .orElse(List.of(name));
    }

    @Override
    public Map<String, String> renamed(Check check) {
        return check.subject().map(check.renames()::of).orElse(Map.of());
    }
}
