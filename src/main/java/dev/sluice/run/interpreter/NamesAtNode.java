package dev.sluice.run.interpreter;

import static java.util.Objects.requireNonNull;

import dev.sluice.access.User;
import dev.sluice.flow.Node;
import dev.sluice.flow.Restart;
import dev.sluice.flow.Stop;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.InMemoryJournal;
import dev.sluice.run.journal.Journal;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.Run;
import dev.sluice.script.Env;
import dev.sluice.script.Scripts;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Memory;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Finds what the names in scope held around one node of a past run. It resumes the run from the entries before that node, performs
 * nothing, and looks at the node's scope when it gets there. So it knows a loop's item and a called action's params without knowing any node.
 */
public final class NamesAtNode extends RunContext {
    /**
     * @param before all names that the node could read
     * @param changed the variables that it set, as they were then
     * @param sources the data sources that it changed, as they were then
     */
    public record Found(
            Node node,
            Map<String, JsonNode> before,
            Map<String, JsonNode> changed,
            Map<String, List<TrackedObject>> sources) {}

    private final String path;
    private final Supplier<Stream<Entry>> during;
    private @Nullable Found found;

    private NamesAtNode(Run head, RunInput input, String path, Supplier<Stream<Entry>> during) {
        var owners = new Journal.Owners(
                input.context().version().flowId(), input.account().id(), null, null, true, 0);
        super(
                head,
                input,
                new Journal(head, owners, Memory.account(), new InMemoryJournal(head, owners), null),
                Memory.account());
        this.path = path;
        this.during = during;
    }

    /** Nothing, if the run's flows no longer lead there. The numbers are the {@code seq} of the node's first and last entry. */
    public static Optional<Found> of(
            Run head, RunInput input, JournalReader journal, String path, int first, int last) {
        var run = new NamesAtNode(
                head, input, path, () -> journal.entries(first).takeWhile(entry -> entry.seq() <= last));
        try {
            run.lock()
                    .run(() -> journal.stored(1)
                            .takeWhile(stored -> stored.seq() < first)
                            .forEach(stored -> {
                                try (var _ = Memory.scope()) {
                                    run.restore(journal, stored, journal.decode(stored, Entry.class));
                                }
                            }));
            run.interpret();
            return run.lock().call(() -> Optional.ofNullable(run.found));
        } finally {
            run.close();
        }
    }

    @Override
    protected EffectExecutor executor(FramePosition position, String step) {
        if (position.path().equals(path) && step.equals(RunFrame.STARTED)) lock().run(() -> found = lookAt(position));
        throw new Stop(Stop.CANCELLED);
    }

    private Found lookAt(FramePosition position) {
        Map<String, JsonNode> before = new LinkedHashMap<>();
        for (String name : position.context().locals().names()) {
            JsonNode value = position.having(name).get(name);
            // A data source's is only a view.
            before.put(name, value.isArray() ? Json.array().addAll(value.values()) : value);
        }
        position.context().names().stream()
                .filter(origin().names()::containsKey)
                .forEach(name -> before.put(name, origin().names().get(name)));
        before.put("$user", caller().asValue());
        if (!position.context().env().isEmpty())
            before.put(Env.NAME, position.context().env());

        Map<String, JsonNode> changed = new LinkedHashMap<>();
        Set<String> sources = new LinkedHashSet<>();
        // Other branches' changes too, as the journal stores a value as an edit of the one before.
        during.get()
                .forEach(entry -> entry.allDeltas().stream()
                        .filter(staged -> before.containsKey(staged.name())
                                && position.having(staged.name()).path().equals(staged.scope()))
                        .forEach(staged -> {
                            VariableScope scope = position.having(staged.name());
                            scope.restore(staged);
                            if (!Restart.isWithin(entry.path(), path)) return;
                            if (position.context().classOf(staged.name()).isPresent()) sources.add(staged.name());
                            else changed.put(staged.name(), scope.get(staged.name()));
                        }));
        Map<String, List<TrackedObject>> objects = new LinkedHashMap<>();
        sources.forEach(
                name -> objects.put(name, position.having(name).contents(name).all()));
        return new Found(position.context().node(requireNonNull(position.node())), before, changed, objects);
    }

    @Override
    public User account() {
        return input().account();
    }

    @Override
    public void commit() {}

    @Override
    protected Scripts scripts() {
        throw new IllegalStateException("No step is performed here");
    }
}
