package dev.sluice.flow.setting;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.variable.Param;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Inline;
import java.util.List;
import java.util.Optional;

@Inline
public record ParamRef(String name) implements LocalName {
    public Optional<Param> in(FlowContext context) {
        return Named.find(context.action().params(), name);
    }

    @Override
    public String noun() {
        return "param";
    }

    @Override
    public List<String> choices(Check check) {
        return Named.names(check.context().action().params());
    }
}
