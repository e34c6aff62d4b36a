package dev.sluice.trigger;

import dev.sluice.flow.Flow;
import dev.sluice.flow.trigger.Schedule;
import dev.sluice.flow.trigger.Timing;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.store.jooq.tables.records.AutomationsRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A trigger at its place in a flow. */
record Placed(String action, int position, Trigger trigger) {
    /** From the surest sign that two versions have the same trigger to the least sure. */
    private static final List<BiPredicate<Placed, Placed>> SIGNS = List.of(
            (old, now) -> old.action.equals(now.action) && old.trigger.equals(now.trigger),
            (old, now) -> old.trigger.claim().isPresent() && old.trigger.claim().equals(now.trigger.claim()),
            (old, now) -> old.trigger.equals(now.trigger),
            (old, now) -> old.action.equals(now.action) && old.trigger.title().equals(now.trigger.title()));

    static List<Placed> allIn(Flow flow) {
        return flow.actions().stream()
                .flatMap(action -> IntStream.range(0, action.triggers().size())
                        .mapToObj(i ->
                                new Placed(action.name(), i, action.triggers().get(i))))
                .toList();
    }

    /**
     * Triggers have no ids, so this finds what each of a version's was in the one before. New ones have no entry.
     *
     * @param mayBeEdited whether one that is gone can be taken to have become another of its type
     */
    static Map<Placed, Placed> forerunners(List<Placed> before, List<Placed> after, Predicate<Placed> mayBeEdited) {
        Map<Placed, Placed> found = new HashMap<>();
        List<Placed> left = new ArrayList<>(before);
        BiPredicate<Placed, Placed> edited = (old, now) -> old.action.equals(now.action)
                && old.trigger.getClass() == now.trigger.getClass()
                && mayBeEdited.test(old);
        for (BiPredicate<Placed, Placed> sign :
                Stream.concat(SIGNS.stream(), Stream.of(edited)).toList()) {
            for (Placed now : after) {
                if (!found.containsKey(now))
                    left.stream().filter(old -> sign.test(old, now)).findFirst().ifPresent(old -> {
                        found.put(now, old);
                        left.remove(old);
                    });
            }
        }
        return found;
    }

    boolean isIn(AutomationsRecord row) {
        return row.getAction().equals(action) && row.getPosition() == position;
    }

    Optional<Timing> timing() {
        return trigger instanceof Schedule schedule ? Optional.of(schedule.timing()) : Optional.empty();
    }
}
