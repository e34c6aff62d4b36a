package dev.sluice.run.log;

import static dev.sluice.server.jooq.Tables.JOURNAL;
import static dev.sluice.server.jooq.Tables.RUNS;
import static dev.sluice.server.jooq.Tables.USERS;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.catalog.Drafts;
import dev.sluice.data.ObjectKey;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Narrows a list of runs. A component that is null matches every run.
 *
 * @param search part of a run's id, of its user's, flow's or action's name, or of the name of a tool that it called, or of a tag
 * @param object one that it changed. A rehearsal has done that only once it is committed
 * @param model one that replied in it
 * @param tag one that a rule gave a call in it. Only the runs of flows that the caller may open are found by it
 * @param rehearsal false leaves rehearsals out, and true leaves only those
 * @param period how far back
 */
public record RunFilter(
        @Nullable String flow,
        Run.@Nullable Status status,
        @Nullable String terminationReason,
        @Nullable String parent,
        @Nullable String automation,
        @Nullable String object,
        @Nullable String model,
        @Nullable String tag,
        @Nullable String search,
        @Nullable Boolean rehearsal,
        Overview.@Nullable Period period) {
    private static final int MAX_SEARCH = 200;

    /** From the names and values of an address's query. Those that are empty or mean something else are passed over. */
    public static RunFilter of(Function<String, @Nullable String> query) {
        ObjectNode given = Json.object();
        for (Setting setting : Shapes.settings(RunFilter.class)) {
            String value = requireNonNullElse(query.apply(setting.key()), "").strip();
            if (value.length() > MAX_SEARCH || value.contains("\0"))
                throw Failure.validation(
                        "%s can be at most %d characters, and none of them NUL.".formatted(setting.key(), MAX_SEARCH));
            if (setting.shape() instanceof Shape.Flag && value.matches("true|false"))
                given.put(setting.key(), Boolean.parseBoolean(value));
            else if (!value.isEmpty()) given.put(setting.key(), value);
        }
        return Shapes.read(RunFilter.class, given);
    }

    /** All but the period, whose start a list and an overview work out differently. */
    Condition condition(User caller, Map<UUID, Drafts.FlowSummary> flows) {
        Condition mayOpen = caller.isAdmin()
                ? DSL.noCondition()
                : RUNS.FLOW_ID.in(flows.entrySet().stream()
                        .filter(one -> one.getValue().isOpenTo(caller))
                        .map(Map.Entry::getKey)
                        .toList());
        Function<Predicate<String>, Condition> inFlows = named -> RUNS.FLOW_ID.in(flows.entrySet().stream()
                .filter(one -> named.test(one.getValue().name()))
                .map(Map.Entry::getKey)
                .toList());
        List<Condition> all = new ArrayList<>();
        if (flow != null) all.add(inFlows.apply(flow::equals));
        if (status != null) all.add(RUNS.STATUS.eq(DSL.inline(status.toString())));
        if (terminationReason != null) all.add(DSL.val(terminationReason).eq(DSL.any(RUNS.TERMINATION_REASONS)));
        if (rehearsal != null) all.add(RUNS.REHEARSAL.eq(rehearsal));
        if (parent != null)
            all.add(RUNS.PARENT.eq(
                    ValueType.id(parent).orElseThrow(() -> Failure.validation("parent must be the id of a run."))));
        if (automation != null)
            all.add(RUNS.AUTOMATION.eq(ValueType.id(automation)
                    .orElseThrow(() -> Failure.validation("automation must be the id of one."))));
        if (object != null)
            all.add(mayOpen.and(RUNS.ID.in(DSL.select(JOURNAL.RUN_ID)
                    .from(JOURNAL)
                    .where(
                            "objects @> array[{0}]",
                            DSL.val(ObjectKey.parse(object).indexed())))));
        if (model != null) all.add(DSL.condition("jsonb_exists({0}, {1})", RUNS.USAGE, DSL.val(model)));
        if (tag != null) all.add(DSL.val(tag).eq(DSL.any(RUNS.TAGS)).and(mayOpen));
        if (search != null)
            all.add(ValueType.id(search)
                    .map(RUNS.ID::eq)
                    .orElseGet(() -> matching(search, inFlows)
                            .or(joined(RUNS.TAGS).containsIgnoreCase(search).and(mayOpen))));
        return DSL.and(all);
    }

    /** Whether it may have to go through every run. */
    boolean lacksIndex() {
        return search != null
                || tag != null
                || model != null
                || terminationReason != null
                || Boolean.TRUE.equals(rehearsal);
    }

    private static Condition matching(String text, Function<Predicate<String>, Condition> inFlows) {
        return DSL.or(
                // A word such as "add" is also hex, and would match ids by chance.
                text.matches("[\\p{XDigit}-]{6,}")
                        ? RUNS.ID.cast(String.class).containsIgnoreCase(text)
                        : DSL.falseCondition(),
                inFlows.apply(name -> Texts.fold(name).contains(Texts.fold(text))),
                RUNS.ACTION.containsIgnoreCase(text),
                RUNS.USER_ID.in(DSL.select(USERS.ID).from(USERS).where(USERS.NAME.containsIgnoreCase(text))),
                joined(RUNS.TOOLS).containsIgnoreCase(text));
    }

    private static Field<String> joined(Field<String[]> words) {
        return DSL.field("array_to_string({0}, ' ')", String.class, words);
    }
}
