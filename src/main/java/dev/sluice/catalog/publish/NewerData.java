package dev.sluice.catalog.publish;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.postgres.Migration;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.ShapeWriter;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Adds to a class of a project's bundle what the live class has got since that was written, so that going back deletes no value. That is
 * all that the bundle lacks if the project has had the class just so before, and otherwise what its last apply lacked too. Leaving out
 * anything else is a removal, and takes drop.
 */
final class NewerData {
    private final DSLContext sql;
    private final ChangePlan plan;
    private final ObjectNode json;
    private final DataClass live;
    private final DataClass planned;
    private final List<ObjectClass> listings;
    private final boolean isEarlier;

    private NewerData(
            DSLContext sql,
            ChangePlan plan,
            ProjectChange project,
            ObjectNode json,
            ObjectClass given,
            DataClass live) {
        this.sql = sql;
        this.plan = plan;
        this.json = json;
        this.live = live;
        planned = DataClass.plan(given, live, plan.author.id());
        listings = project.listingsOf(live.id());
        isEarlier = project.sameAs(given).isPresent();
    }

    static void keepIn(JsonNode json, DSLContext sql, ChangePlan plan, ProjectChange project) {
        var reader = new ShapeReader();
        ObjectClass given = reader.read(ObjectClass.class, json);
        if (!reader.problems().list().isEmpty()) return;
        Schema schema = plan.before.schema();
        schema.find(given.renamedFrom())
                .or(() -> schema.find(given.name()))
                .filter(live -> live.isOpenTo(plan.author)
                        && plan.before.unreadable(BundlePart.CLASS, live.name()).isEmpty())
                .map(live -> new NewerData(sql, plan, project, json.asObject(), given, live))
                .filter(newer -> !newer.listings.isEmpty())
                .ifPresent(newer -> newer.keep(
                        project.restores() == null && plan.options.drop().contains(Publisher.Drop.VALUES)));
    }

    private void keep(boolean drops) {
        List<Property> listed = planned.definition().properties();
        for (int i = 0; i < listed.size(); i++) {
            ObjectNode property = json.path("properties").path(i).asObject();
            leaveOptional(listed.get(i), property);
            if (!drops) keepValues(listed.get(i), property);
        }
        if (drops) return;
        List<Property> newer = live.definition().properties().stream()
                .filter(property -> planned.counterpart(live, property).isEmpty())
                .filter(property -> isEarlier || lastListed(property).isEmpty())
                .toList();
        newer.forEach(this::keepProperty);
        for (int i = 0; i < planned.definition().permissions().size(); i++)
            keepHidden(
                    newer,
                    planned.definition().permissions().get(i),
                    json.path("permissions").path(i).asObject());
    }

    private Optional<Property> lastListed(Property property) {
        return Named.find(listings.getFirst().properties(), property.name());
    }

    private void keepProperty(Property property) {
        ObjectNode kept = ShapeWriter.write(property).asObject();
        // The older flows don't set it.
        if (property.needsValue()) kept.remove("required");
        json.withArrayProperty("properties").add(kept);
        note(
                property,
                "stays with its values, as it is newer than this bundle"
                        + (property.needsValue() ? ", and is optional for now." : "."));
    }

    private void keepValues(Property listed, ObjectNode property) {
        Property was = live.counterpart(planned, listed).orElse(null);
        if (was == null || listed.type() != Type.ENUM) return;
        List<String> newer = was.values().stream()
                .filter(value -> !listed.values().contains(value))
                .filter(value -> isEarlier
                        || lastListed(was)
                                .filter(last -> last.values().contains(value))
                                .isEmpty())
                .toList();
        if (newer.isEmpty()) return;
        newer.forEach(property.withArrayProperty("values")::add);
        note(listed, "can still be %s, which is newer than this bundle.".formatted(String.join(" or ", newer)));
    }

    /** Objects that were made while the project was at another apply may lack what it has required before. */
    private void leaveOptional(Property listed, ObjectNode property) {
        Property was = live.counterpart(planned, listed).orElse(null);
        if (!listed.needsValue() || live.isExternal() || (was != null && was.required())) return;
        if (listings.stream()
                .flatMap(one -> Named.find(one.properties(), listed.name()).stream())
                .noneMatch(Property::required)) return;
        long unset = Migration.countUnset(sql, live, was);
        if (unset == 0) return;
        property.remove("required");
        note(
                listed,
                "is optional for now, as it is unset in %s. Set it there and apply again."
                        .formatted(Texts.count(unset, "object")));
    }

    /** An old grant of all properties must not open a newer one to a role that doesn't have it now. */
    private void keepHidden(List<Property> newer, Grant listed, ObjectNode grant) {
        if (listed.properties() != null) return;
        List<Property> granted = newer.stream()
                .filter(property -> listed.operations().stream()
                        .filter(operation -> operation != Grant.Operation.DELETE)
                        .allMatch(operation -> live.definition().permissions().stream()
                                .anyMatch(now -> now.role().equals(listed.role())
                                        && now.operations().contains(operation)
                                        && now.lists(property.name())
                                        && (now.direct() || !listed.direct())
                                        && (now.where().isEmpty() || Json.same(now.where(), listed.where())))))
                .toList();
        if (granted.size() < newer.size())
            grant.set(
                    "properties",
                    Json.of(Stream.concat(planned.definition().allProperties().stream(), granted.stream())
                            .map(Property::name)
                            .toList()));
    }

    private void note(Property property, String what) {
        String name = planned.name() + "." + property.name();
        plan.report.kept.add(new ApplyResult.Kept("property", name, name + " " + what));
    }
}
