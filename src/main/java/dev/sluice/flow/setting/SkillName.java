package dev.sluice.flow.setting;

import dev.sluice.value.Named;
import dev.sluice.value.shape.Inline;

/** A skill's name or, with * at its end, all that start so. It is no {@link Ref}, as skills come and go while a flow is published. */
@Inline
public record SkillName(String name) implements Named {
    public boolean isPattern() {
        return name.endsWith("*");
    }

    public String start() {
        return name.replace("*", "");
    }

    public boolean covers(String skill) {
        return isPattern() ? skill.startsWith(start()) : skill.equals(name);
    }
}
