package dev.sluice.catalog;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Flow;
import dev.sluice.flow.Library;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jooq.DSLContext;

/** Stops a change whose new versions have tests, so that those can run while nothing is locked. */
final class Untested extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private record Trial(String place, String flow, KeptTest test) {}

    private final transient Library library;
    private final transient List<Trial> trials;

    private Untested(Library library, List<Trial> trials) {
        super(null, null, false, false);
        this.library = library;
        this.trials = trials;
    }

    /** After the plan's review. A version that only follows a rename or a new sharing is not its author's to mend, and is left alone. */
    static Optional<Untested> in(Plan plan, DSLContext sql) {
        List<Trial> trials = new ArrayList<>();
        for (Plan.FlowChange change : plan.toPublish) {
            String place = change.place();
            StoredFlow stored = change.stored();
            if (place == null) continue;
            List<KeptTest> tests = Optional.ofNullable(plan.tests.get(place))
                    .orElseGet(() -> stored == null ? List.of() : KeptTests.of(sql, stored.id()));
            tests.forEach(test ->
                    trials.add(new Trial(place, change.document().path("name").stringValue(), test)));
        }
        if (trials.isEmpty()) return Optional.empty();
        NavigableMap<String, Library.Version> flows = new TreeMap<>(plan.before.flows());
        for (Plan.FlowChange change : plan.toPublish) {
            Flow flow = Shapes.read(Flow.class, change.document());
            flows.put(flow.name(), change.asVersion(flow));
        }
        return Optional.of(new Untested(new Library(0, plan.models, plan.schema(), flows), trials));
    }

    List<Problem> failures(Examiner examiner) {
        return trials.stream()
                .flatMap(trial ->
                        examiner
                                .failure(
                                        trial.test(),
                                        library,
                                        requireNonNull(library.flows().get(trial.flow())))
                                .stream()
                                .map(why -> new Problem(
                                        trial.place(),
                                        "%s fails its test %s. %s"
                                                .formatted(
                                                        trial.flow(),
                                                        Json.quoted(trial.test().name()),
                                                        why))))
                .toList();
    }
}
