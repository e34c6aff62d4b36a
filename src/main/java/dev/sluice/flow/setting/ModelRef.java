package dev.sluice.flow.setting;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.check.Check;
import dev.sluice.model.Model;
import dev.sluice.value.shape.Inline;
import java.util.List;
import java.util.Map;
import java.util.Optional;

@Inline
public record ModelRef(String name) implements Ref {
    public Optional<Model> in(FlowContext context) {
        return context.catalog().model(name);
    }

    @Override
    public String noun() {
        return "model";
    }

    @Override
    public List<String> choices(Check check) {
        return List.copyOf(check.context().catalog().models().keySet());
    }

    @Override
    public Map<String, String> renamed(Check check) {
        return check.renames().models();
    }

    /** A tool that may use any model with one of these tags. */
    public interface PicksModels {
        List<String> modelTags();
    }
}
