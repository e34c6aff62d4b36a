package dev.sluice.flow.setting;

import dev.sluice.flow.check.Check;
import dev.sluice.flow.variable.Locals;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Inline;
import java.util.List;

@Inline
public record DataSourceRef(String name) implements LocalName {
    public void requireFiles(Check check) {
        check.context()
                .classOf(name)
                .filter(dataClass -> !dataClass.isFile())
                .ifPresent(dataClass -> check.problem(
                        this, "%s holds objects of %s, which is no file class.".formatted(name, dataClass.name())));
    }

    @Override
    public String noun() {
        return "data source";
    }

    @Override
    public List<String> choices(Check check) {
        return Named.names(check.context().locals().all(Locals::dataSources));
    }
}
