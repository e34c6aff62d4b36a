package dev.sluice.catalog.publish;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Named;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Matches the models, classes or flows that a bundle lists with those that exist, and notes the renames. */
final class NameMatcher {
    private final String kind;
    private final Collection<String> existing;
    private final Map<String, String> renames;
    private final Problems problems;
    private final Set<String> listed = new HashSet<>();

    NameMatcher(String kind, Collection<String> existing, Map<String, String> renames, Problems problems) {
        this.kind = kind;
        this.existing = existing;
        this.renames = renames;
        this.problems = problems;
    }

    /** Gives the present name of what this one replaces, unless it is new. */
    Optional<String> claim(String name, @Nullable String renamedFrom, String place) {
        if (!listed.add(Texts.fold(name)))
            problems.add(
                    place + "/name", "The bundle already has a %s called %s, or renames one.".formatted(kind, name));
        Optional<String> namesake = existing.stream()
                .filter(other -> Texts.fold(other).equals(Texts.fold(name)))
                .findFirst();
        // The old name is gone once the rename has happened, and a bundle may be applied again after that.
        if (renamedFrom != null && !renamedFrom.equals(name) && existing.contains(renamedFrom)) {
            if (namesake.isPresent() && !namesake.get().equals(renamedFrom)) {
                problems.add(
                        place + "/renamedFrom",
                        "%s can't be renamed: there is already a %s called %s."
                                .formatted(renamedFrom, kind, namesake.get()));
            } else if (namesake.isEmpty() && !listed.add(Texts.fold(renamedFrom))) {
                problems.add(
                        place + "/renamedFrom",
                        "The bundle also lists or renames %s. Rename it first, and add the new one afterwards."
                                .formatted(renamedFrom));
            }
            renames.put(renamedFrom, name);
            return Optional.of(renamedFrom);
        }
        if (namesake.isPresent() && !namesake.get().equals(name)) {
            problems.add(
                    place + "/name",
                    "There is already a %s called %s. To change its spelling, say renamedFrom."
                            .formatted(kind, namesake.get()));
        }
        return namesake;
    }

    static void checkPropertyRenames(ObjectClass given, DataClass old, String place, Problems problems) {
        for (int i = 0; i < given.properties().size(); i++) {
            Property property = given.properties().get(i);
            String from = property.renamedFrom();
            if (from != null
                    && !from.equals(property.name())
                    && old.isWritable(from)
                    && old.isWritable(property.name())) {
                problems.add(
                        "%s/properties/%d/renamedFrom".formatted(place, i),
                        "%s can't be renamed: the class already has a property called %s. Remove or rename that first."
                                .formatted(from, property.name()));
            }
            // What names the old property follows the rename, so it could not be told from what names the new one.
            if (from != null
                    && old.isWritable(from)
                    && !old.isWritable(property.name())
                    && Named.find(given.properties(), from).isPresent()) {
                problems.add(
                        "%s/properties/%d/renamedFrom".formatted(place, i),
                        "The class also lists %s. Rename it first, and add the new one afterwards.".formatted(from));
            }
        }
    }
}
