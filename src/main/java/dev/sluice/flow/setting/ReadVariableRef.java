package dev.sluice.flow.setting;

import dev.sluice.flow.check.Check;
import dev.sluice.flow.variable.Locals;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Inline;
import java.util.List;

/** A variable that may well be read-only. */
@Inline
public record ReadVariableRef(String name) implements LocalName {
    @Override
    public String noun() {
        return "variable";
    }

    @Override
    public List<String> choices(Check check) {
        return Named.names(check.context().locals().all(Locals::variables));
    }
}
