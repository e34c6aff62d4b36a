package dev.sluice.flow.setting;

import dev.sluice.flow.check.Check;
import dev.sluice.flow.variable.Locals;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Inline;
import java.util.List;

/** A param, a variable or a data source. */
@Inline
public record LocalRef(String name) implements LocalName {
    @Override
    public String noun() {
        return "param, variable or data source";
    }

    @Override
    public List<String> choices(Check check) {
        return Named.names(check.context().locals().all(Locals::declared));
    }
}
