package dev.sluice.flow.setting;

import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Inline;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.stream.Stream;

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

    /** A tool that gives its agent skills. */
    public interface UsesSkills {
        List<SkillName> skills();

        boolean edit();

        /** The published flows with a pattern that such a skill may match. One that lists * has asked for everyone's. */
        static Stream<CatalogSnapshot.FlowVersion> flowsTakingIn(SkillName skill, CatalogSnapshot snapshot) {
            return snapshot.flows().values().stream()
                    .filter(version -> Shapes.all(SkillName.class, version.flow())
                            .anyMatch(listed -> listed.isPattern()
                                    && !listed.start().isEmpty()
                                    && (listed.covers(skill.start()) || skill.covers(listed.start()))));
        }
    }
}
