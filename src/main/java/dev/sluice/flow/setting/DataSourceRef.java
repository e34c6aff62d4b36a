package dev.sluice.flow.setting;

import dev.sluice.flow.check.Check;
import dev.sluice.flow.local.Locals;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Inline;
import java.util.List;

@Inline
public record DataSourceRef(String name) implements Ref {
    @Override
    public String noun() {
        return "data source";
    }

    @Override
    public List<String> choices(Check check) {
        return Named.names(check.context().locals().all(Locals::dataSources));
    }
}
