package dev.sluice.flow.trigger;

import dev.sluice.flow.Action;
import dev.sluice.flow.Flow;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Names;
import dev.sluice.value.shape.Kinds;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.UnknownKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Gives a trigger that has no id that of the trigger in the same place of an earlier version, or else a new one. */
public final class TriggerIds {
    private record Slot(
            String action,
            int actionPosition,
            int position,
            Trigger trigger,
            JsonNode settings,
            Optional<String> address) {
        /** The same whether or not its plug-in is there. */
        String type() {
            return trigger instanceof UnknownKind unknown && Names.isName(unknown.typeName())
                    ? unknown.typeName()
                    : trigger.kind().name();
        }

        boolean hasSettingsOf(Slot other) {
            return Json.same(settings, other.settings);
        }
    }

    private record Known(Slot slot, String id) {}

    private TriggerIds() {}

    /** A trigger without its id. */
    public static JsonNode settings(Trigger trigger) {
        return ShapeWriter.write(trigger).asObject().without("id");
    }

    /** For one that is added in the designer, and so takes the place of none. */
    public static String fresh(Class<?> type) {
        return derived(Kinds.kind(type).name(), Ids.token());
    }

    /** The document with an id in each trigger. It may be a draft that is half filled in. */
    public static JsonNode fill(JsonNode document, List<Flow> earlier) {
        var reader = new ShapeReader();
        Flow flow = reader.read(Flow.class, document);
        List<Slot> slots = slots(flow);

        List<String> ids = of(flow, earlier);
        JsonNode filled = document.deepCopy();
        for (int i = 0; i < slots.size(); i++) {
            if (filled.at(reader.placeOf(slots.get(i).trigger())) instanceof ObjectNode trigger
                    && Json.isAbsent(trigger.path("id"))) trigger.put("id", ids.get(i));
        }
        return filled;
    }

    /** The flow's document with its triggers' ids, as it would be saved. */
    public static JsonNode written(Flow flow, List<Flow> earlier) {
        return fill(ShapeWriter.write(flow), earlier);
    }

    /**
     * The ids of its triggers, in the order they are written.
     *
     * @param earlier the published version and the draft, where there are those
     */
    public static List<String> of(Flow flow, List<Flow> earlier) {
        List<Slot> slots = slots(flow);
        Map<Integer, String> ids = new HashMap<>();
        Set<String> taken = new HashSet<>();
        for (int i = 0; i < slots.size(); i++) {
            String given = slots.get(i).trigger().id();
            if (given != null) ids.put(i, given);
        }
        taken.addAll(ids.values());
        List<Known> known = known(earlier);
        for (BiPredicate<Slot, Slot> samePlace : places(flow, earlier)) {
            // A draft can have more than may be published, and this takes quadratic time.
            for (int i = 0; i < Math.min(slots.size(), Flow.MAX_TRIGGERS); i++) {
                if (ids.containsKey(i)) continue;
                Slot slot = slots.get(i);
                Optional<Known> found = known.stream()
                        .filter(old -> old.slot().type().equals(slot.type())
                                && !taken.contains(old.id())
                                && samePlace.test(old.slot(), slot))
                        .findFirst();
                if (found.isPresent() && taken.add(found.get().id()))
                    ids.put(i, found.get().id());
            }
        }
        known.forEach(old -> taken.add(old.id()));
        for (int i = 0; i < slots.size(); i++) if (!ids.containsKey(i)) ids.put(i, takeUnused(slots.get(i), taken));
        return List.copyOf(new TreeMap<>(ids).values());
    }

    /** What counts as the same place, the surest first, so that adding or moving one trigger doesn't shift the others' ids. */
    private static List<BiPredicate<Slot, Slot>> places(Flow flow, List<Flow> earlier) {
        List<String> present = Named.names(flow.actions());
        List<String> past = earlier.stream()
                .limit(1)
                .flatMap(old -> Named.names(old.actions()).stream())
                .toList();
        return List.of(
                (old, now) -> old.address().isPresent() && old.address().equals(now.address()),
                (old, now) -> old.action().equals(now.action()) && old.hasSettingsOf(now),
                (old, now) -> old.action().equals(now.action())
                        && old.trigger().title().equals(now.trigger().title()),
                (old, now) -> old.action().equals(now.action()),
                Slot::hasSettingsOf,
                (old, now) -> old.actionPosition() == now.actionPosition()
                        && !present.contains(old.action())
                        && !past.contains(now.action()));
    }

    private static List<Known> known(List<Flow> earlier) {
        List<Known> known = new ArrayList<>();
        for (int version = 0; version < earlier.size(); version++) {
            List<Slot> slots = slots(earlier.get(version));
            List<String> ids = of(earlier.get(version), earlier.subList(0, version));
            for (int i = 0; i < Math.min(slots.size(), Flow.MAX_TRIGGERS); i++)
                known.add(new Known(slots.get(i), ids.get(i)));
        }
        return known;
    }

    /** It follows from the place, so one bundle gives the same ids on every installation. So does a version that was stored without ids. */
    private static String takeUnused(Slot slot, Set<String> taken) {
        String place = slot.address().orElse(slot.action() + " " + slot.position());
        return Stream.iterate(place, salted -> "%s %d %d".formatted(salted, slot.actionPosition(), slot.position()))
                .map(text -> derived(slot.type(), text))
                .filter(taken::add)
                .findFirst()
                .orElseThrow();
    }

    private static String derived(String type, String text) {
        return type + "-" + DigestUtils.sha256Hex(text).substring(0, 8);
    }

    private static List<Slot> slots(Flow flow) {
        List<Slot> slots = new ArrayList<>();
        for (int a = 0; a < flow.actions().size(); a++) {
            Action action = flow.actions().get(a);
            for (int t = 0; t < action.triggers().size(); t++) {
                Trigger trigger = action.triggers().get(t);
                slots.add(new Slot(action.name(), a, t, trigger, settings(trigger), trigger.claim()));
            }
        }
        return slots;
    }
}
