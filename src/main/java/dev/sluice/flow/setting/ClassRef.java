package dev.sluice.flow.setting;

import dev.sluice.flow.check.Check;
import dev.sluice.value.shape.Inline;
import java.util.List;
import java.util.Map;

@Inline
public record ClassRef(String name) implements Ref {
    @Override
    public String noun() {
        return "class";
    }

    @Override
    public List<String> choices(Check check) {
        return check.context().catalog().schema().names();
    }

    @Override
    public Map<String, String> renamed(Check check) {
        return check.renames().classes();
    }

    /** A part of a flow that works on a class itself, and on no data source. */
    public interface UsesClass {
        ClassRef objectClass();
    }
}
