package dev.sluice.flow.setting;

import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.check.Check;
import dev.sluice.value.shape.Inline;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A published flow, or the one that this is in. */
@Inline
public record FlowRef(String name) implements Ref {
    public Optional<CatalogSnapshot.FlowVersion> in(FlowContext context) {
        return name.equals(context.flow().name())
                ? Optional.of(context.version())
                : Optional.ofNullable(context.catalog().flows().get(name));
    }

    @Override
    public String noun() {
        return "published flow";
    }

    @Override
    public List<String> choices(Check check) {
        return Stream.concat(
                        check.context().catalog().flows().keySet().stream(),
                        Stream.of(check.context().flow().name()))
                .distinct()
                .toList();
    }

    @Override
    public Map<String, String> renamed(Check check) {
        return check.renames().flows();
    }

    /** A node or tool whose actions are those of one flow. */
    public interface UsesFlow {
        FlowRef flow();
    }
}
