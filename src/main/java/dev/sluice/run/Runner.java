package dev.sluice.run;

import static dev.sluice.store.jooq.Tables.RUNS;

import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Action;
import dev.sluice.flow.Context;
import dev.sluice.flow.Library;
import dev.sluice.flow.local.Arguments;
import dev.sluice.flow.local.Handover;
import dev.sluice.run.engine.Execution;
import dev.sluice.run.engine.Gates;
import dev.sluice.run.engine.Host;
import dev.sluice.run.engine.Start;
import dev.sluice.store.Cluster;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import dev.sluice.value.ValueType;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Starts runs, and knows those that this server is running. */
@Service
public class Runner implements AutoCloseable {
    private final Map<UUID, Execution> active = new ConcurrentHashMap<>();
    private final Gates gates;
    private final Host host;
    private final Catalog catalog;
    private final Drafts drafts;

    Runner(Gates gates, Cluster cluster, Catalog catalog, Drafts drafts) {
        this.gates = gates;
        host = new Host(
                gates,
                cluster.serverId(),
                (child, stored) -> launch(child, _ -> {}, run -> {
                    if (stored.join()) run.run();
                }));
        this.catalog = catalog;
        this.drafts = drafts;
        cluster.onChange(Cluster.Topic.CANCELS, this::obeyCancels);
    }

    /** The published action, if this caller may run it. */
    public Context published(User caller, String flow, String action) {
        Library library = catalog.library();
        Library.Version version = library.flows().get(flow);
        if (version == null) {
            throw new Failure(
                    Failure.NOT_FOUND,
                    "The flow %s has not been published."
                            .formatted(drafts.get(caller, flow).name()));
        }
        Context context = callable(library, version, action);
        context.action().requireMayBeCalledBy(caller);
        return context;
    }

    public Context draft(User caller, String flow, String action) {
        return callable(catalog.library(), drafts.toRun(caller, flow), action);
    }

    private static Context callable(Library library, Library.Version version, String name) {
        Action action = Named.find(version.flow().actions(), name).orElseThrow(() -> Failure.notFound("action", name));
        action.requireNotPrivate();
        return Context.of(library, version, action);
    }

    /** Throws {@code validation}, with a problem under {@code place} for each param that is wrong. */
    public Handover params(User caller, Context context, JsonNode given, ValueType.Spelling spelling, String place) {
        Schema schema = context.library().schema();
        return Arguments.fromOutside(
                        context.action(), schema, caller, gates.data().insideFlow(caller, schema))
                .read(given, spelling, place);
    }

    /** A run that does nothing outside is first stored when it has ended. */
    public Execution start(Start start) {
        return start(start, _ -> {});
    }

    /** @param first is given the run before its first step, to store or watch it */
    public Execution start(Start start, Consumer<Execution> first) {
        return launch(Execution.begin(start, host), first, Execution::run);
    }

    /** On a thread of its own, so that it outlives its caller's connection. */
    Execution launch(Execution run, Consumer<Execution> first, Consumer<Execution> work) {
        // Known before it is stored, or recovery could take it for one that was let go of.
        active.put(run.id(), run);
        try {
            first.accept(run);
        } catch (RuntimeException e) {
            active.remove(run.id());
            throw e;
        }
        Thread.startVirtualThread(() -> {
            try {
                work.accept(run);
            } finally {
                active.remove(run.id());
            }
        });
        return run;
    }

    Host host() {
        return host;
    }

    public Optional<Execution> running(UUID id) {
        return Optional.ofNullable(active.get(id));
    }

    void obeyCancels() {
        gates.database()
                .sql()
                .select(RUNS.ID)
                .from(RUNS)
                .where(Runs.UNDER_WAY, RUNS.CANCEL_REQUESTED.isTrue())
                .forEach(row -> running(row.value1()).ifPresent(Execution::cancel));
    }

    @Override
    public void close() {
        active.values().forEach(Execution::abandon);
    }
}
