package dev.sluice.rehearsal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.Change;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Event;
import dev.sluice.flow.TerminationReason;
import dev.sluice.flow.approval.GeneralRule;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Run;
import dev.sluice.script.Scripts;
import dev.sluice.script.Template;
import dev.sluice.script.Values;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Key;
import dev.sluice.value.shape.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What must hold of a rehearsal for its case to pass. Unless a termination reason is given, the run must also succeed. */
public record Expectation(
        @Help("That of the agent that ends last.") @Nullable TerminationReason terminationReason,

        @Help("By the names that the model knows, each at least once and without failing.")
        List<String> toolsCalled,

        @Help("Not even tried. A name that no agent in the evaluation has fails the case.")
        List<String> toolsNotCalled,

        @Help("All that may change, so an empty list means nothing. Left out, anything may.") @Nullable
        List<Changed> changes,

        @Help("Each of these, in any letter case, is in the agent's last message or, without one, in the result.")
        List<String> answerContains,

        @Help("A condition on result, answer and changes, such as {{ result.total > 0 }}.") @Nullable
        String check) {
    private static final List<String> NAMES = List.of("result", "answer", "changes");

    public record Changed(
            @Key("class") @EditedAs(Control.CLASS_PICKER) String objectClass,
            @Nullable Op op,

            @Help("Some of the values that each has afterwards.") @Default("{}")
            JsonNode values,

            @Help("Left out, at least one.") @Range @Nullable
            Integer count) {
        public enum Op {
            CREATE,
            UPDATE,
            DELETE;

            @Override
            public String toString() {
                return name().toLowerCase(Locale.ROOT);
            }
        }

        boolean covers(Change change) {
            return change.objectClass().equals(objectClass)
                    && (op == null || op.toString().equals(change.op()))
                    && values.propertyStream()
                            .allMatch(value ->
                                    Json.same(value.getValue(), change.object().path(value.getKey())));
        }

        /** Converts its values to the class's stored form, so that 5 matches a decimal, and a date matches in any spelling. */
        Changed in(Schema schema) {
            DataClass dataClass = schema.find(objectClass)
                    .orElseThrow(() -> Failure.validation("There is no class %s.".formatted(Json.quoted(objectClass))));
            return new Changed(objectClass, op, dataClass.accept(values, ValueType.Spelling.TEXT_TOO), count);
        }
    }

    void check(String place, Schema schema, Problems problems) {
        if (terminationReason == TerminationReason.ABORTED)
            problems.add(place + "/terminationReason", "A case is never aborted.");
        for (int i = 0; changes != null && i < changes.size(); i++) {
            Changed changed = changes.get(i);
            problems.catching(place + "/changes/" + i, () -> changed.in(schema));
        }
        if (check != null) Template.check(condition(), place + "/check", NAMES, problems);
    }

    private JsonNode condition() {
        return Json.of(GeneralRule.condition(requireNonNull(check)));
    }

    /** A message for each expectation that fails. The messages quote the case and never the run, which may be erased later. */
    List<String> failures(Run run, List<Entry> entries, Schema schema, Scripts scripts) {
        List<String> failures = new ArrayList<>();
        List<Event> events =
                entries.stream().flatMap(entry -> entry.asEvent().stream()).toList();
        Optional<Event.AgentFinished> agent =
                only(Event.AgentFinished.class, events.reversed()).findFirst();
        String reason = agent.map(Event.AgentFinished::terminationReason).orElse("no agent");
        if (terminationReason != null && !terminationReason.toString().equals(reason))
            failures.add("It ended as “%s”, and not as “%s”."
                    .formatted(TerminationReason.labelOf(reason), terminationReason.label()));
        boolean mayFail = terminationReason != null
                && terminationReason != TerminationReason.COMPLETED
                && terminationReason != TerminationReason.USER_INPUT;
        if (run.status() != Run.Status.SUCCEEDED && !mayFail)
            failures.add(
                    run.error() == null
                            ? "The run was %s.".formatted(run.status())
                            : "The run failed: %s.".formatted(run.errorTitle().orElseThrow()));

        List<Event.ToolFinished> calls = only(Event.ToolFinished.class, events).toList();
        toolsCalled.stream()
                .filter(tool -> calls.stream().noneMatch(call -> call.name().equals(tool) && call.error() == null))
                .forEach(tool -> failures.add("No call to %s succeeded.".formatted(tool)));
        toolsNotCalled.stream()
                .filter(tool -> calls.stream().anyMatch(call -> call.name().equals(tool)))
                .forEach(tool -> failures.add("It called %s.".formatted(tool)));

        List<Change> made = PastRun.changesIn(entries.stream()).stream()
                .map(Change::withoutBytes)
                .toList();
        if (changes != null)
            failures.addAll(mismatches(
                    changes.stream().map(changed -> changed.in(schema)).toList(), made));

        String answer =
                agent.map(Event.AgentFinished::lastMessage).orElseGet(() -> Json.spliced(Json.of(run.result())));
        answerContains.stream()
                .filter(text -> !Texts.fold(answer).contains(Texts.fold(text)))
                .forEach(text -> failures.add("The answer lacks %s.".formatted(Json.quoted(text))));
        try {
            if (check != null
                    && !scripts.resolve(
                                    condition(),
                                    Values.of(Map.of(
                                            "result",
                                            Json.of(run.result()),
                                            "answer",
                                            Json.of(answer),
                                            "changes",
                                            Json.of(made))))
                            .booleanValue(false)) failures.add("The check is not true.");
        } catch (Failure _) {
            failures.add("The check could not be worked out on this result.");
        }
        return failures;
    }

    private static List<String> mismatches(List<Changed> wanted, List<Change> made) {
        List<String> failures = new ArrayList<>();
        for (Changed changed : wanted) {
            long found = made.stream().filter(changed::covers).count();
            if (changed.count() == null ? found == 0 : found != changed.count())
                failures.add("It would %s %s%s, and not %s."
                        .formatted(
                                requireNonNullElse(changed.op(), "change"),
                                Texts.count(found, changed.objectClass() + " object"),
                                changed.values().isEmpty() ? "" : " with " + Json.quoted(changed.values()),
                                requireNonNullElse(changed.count(), "at least 1")));
        }
        made.stream()
                .filter(change -> wanted.stream().noneMatch(changed -> changed.covers(change)))
                .map(change -> "It would also %s a %s.".formatted(change.op(), change.objectClass()))
                .distinct()
                .forEach(failures::add);
        return failures;
    }

    private static <E extends Event> Stream<E> only(Class<E> type, List<Event> events) {
        return events.stream().filter(type::isInstance).map(type::cast);
    }
}
