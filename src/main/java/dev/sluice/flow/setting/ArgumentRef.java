package dev.sluice.flow.setting;

import dev.sluice.flow.check.Check;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.value.shape.Inline;
import java.util.List;

/** One of the names that the action can be given: a param, or an input data source. */
@Inline
public record ArgumentRef(String name) implements LocalName {
    @Override
    public String noun() {
        return "param";
    }

    @Override
    public List<String> choices(Check check) {
        return ArgumentReader.names(check.context().action());
    }
}
