package dev.sluice.rehearsal;

import static dev.sluice.server.jooq.Tables.FLOW_TESTS;
import static java.util.Objects.requireNonNull;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.FlowVersions;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.catalog.tests.KeptTest;
import dev.sluice.catalog.tests.KeptTests;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.run.RunnableActions;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Run;
import dev.sluice.run.ownership.RunHandle;
import dev.sluice.run.ownership.Runner;
import dev.sluice.run.replay.Recording;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.FlowTestsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Help;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Manages a flow's tests, for its editors. A test is a recorded run that new versions must replay with the same outcome. */
@Service
public class FlowTests {
    public record NewTest(
            String name,
            String fromRun,

            @Help("Lets it take the place of a test of that name.")
            boolean replace) {}

    /**
     * @param action null, as is recordedAt, if the recording can't be read
     * @param run the one that it was kept from, unless it came with a bundle
     * @param draft whether this recording is the draft's, and goes live with it
     * @param personal the properties marked gdpr that it has values of
     */
    public record Listed(
            String name,
            @Nullable String action,
            @Nullable Instant recordedAt,
            @Nullable UUID run,
            boolean draft,
            List<String> personal,
            List<Problem> warnings) {}

    private final Database database;
    private final PastRuns pastRuns;
    private final Rehearsals rehearsals;
    private final Catalog catalog;
    private final Drafts drafts;
    private final FlowVersions versions;
    private final RunnableActions actions;
    private final Runner runner;
    private final ReplayTestRunner testRunner;

    FlowTests(
            Database database,
            PastRuns pastRuns,
            Rehearsals rehearsals,
            Catalog catalog,
            Drafts drafts,
            FlowVersions versions,
            RunnableActions actions,
            Runner runner,
            ReplayTestRunner testRunner) {
        this.database = database;
        this.pastRuns = pastRuns;
        this.rehearsals = rehearsals;
        this.catalog = catalog;
        this.drafts = drafts;
        this.versions = versions;
        this.actions = actions;
        this.runner = runner;
        this.testRunner = testRunner;
    }

    public List<Listed> list(User caller, String flow) {
        StoredFlow stored = drafts.editable(caller, flow);
        return KeptTests.rowsOfDraft(database.sql(), FLOW_TESTS.FLOW_ID.eq(stored.id())).stream()
                .map(row -> listed(stored, row))
                .toList();
    }

    /** Describes the test that this run would become, without keeping it. */
    public Listed preview(User caller, UUID run) {
        PastRun past = pastRuns.open(caller, run, "keep a run as a test");
        return listed(drafts.editable(caller, past.run().flow()), "", past.recording(), run, false);
    }

    /** A damaged test is listed too, so that it can be deleted. */
    private Listed listed(StoredFlow flow, FlowTestsRecord row) {
        try {
            return listed(
                    flow,
                    row.getName(),
                    Recording.read(Database.json(row.getRecording())),
                    row.getRunId(),
                    row.getDraft());
        } catch (Failure _) {
            return new Listed(row.getName(), null, null, row.getRunId(), row.getDraft(), List.of(), List.of());
        }
    }

    private Listed listed(StoredFlow flow, String name, Recording recording, @Nullable UUID run, boolean ofDraft) {
        var draft = new CatalogSnapshot.FlowVersion(flow.id(), 0, flow.readDraft());
        List<String> personal = Named.find(draft.flow().actions(), recording.action())
                .map(action -> PersonalData.in(recording, FlowContext.of(catalog.snapshot(), draft, action)))
                .orElse(List.of());
        List<Problem> warnings = new ArrayList<>();
        if (!personal.isEmpty())
            warnings.add(new Problem(
                    "",
                    "It holds personal data: %s. The flow's editors can read that, and it goes into exports."
                            .formatted(String.join(", ", personal))));
        if (recording.origin().names().containsKey("$request"))
            warnings.add(new Problem("", "It holds the request that started it, with its headers."));
        if (recording.verbs().values().stream().anyMatch(Recording.Verb::inOtherFlow))
            warnings.add(new Problem(
                    "", "It holds what another flow read and sent, which this flow's editors may not otherwise see."));
        if (recording.origin().chat() != null) warnings.add(new Problem("", "It holds what a person wrote in a chat."));
        return new Listed(name, recording.action(), recording.startedAt(), run, ofDraft, personal, warnings);
    }

    public Listed keep(User caller, String flow, NewTest test) {
        return keep(caller, flow, test, List.of());
    }

    /** @param inherited when a test is recorded again, the old one's sources: the runs, users and conversations whose erasure deletes it */
    private Listed keep(User caller, String flow, NewTest test, List<UUID> inherited) {
        StoredFlow stored = drafts.editable(caller, flow);
        UUID run =
                ValueType.id(test.fromRun()).orElseThrow(() -> Failure.validation("fromRun must be the id of a run."));
        PastRun past = pastRuns.open(caller, run, "keep a run as a test");
        if (!past.flowId().equals(stored.id()))
            throw Failure.validation(
                    "That is a run of %s, and not of %s.".formatted(past.run().flow(), flow));
        Recording recording = past.recording();
        var kept = withoutCredentials(new KeptTest(test.name().strip(), Json.of(recording)).checked(), past);
        Set<UUID> sources = new HashSet<>(inherited);
        sources.addAll(List.of(run, past.account()));
        Optional.ofNullable(recording.origin().conversation()).ifPresent(sources::add);
        boolean ofDraft = past.run().version() == null && stored.hasUnpublishedChanges(catalog.snapshot());
        database.transaction(sql -> {
            if (!past.lockIfUnchanged(sql)) throw Failure.conflict("The run has just been changed or erased.");
            KeptTests.keep(
                    sql,
                    new FlowTestsRecord(
                            stored.id(),
                            kept.name(),
                            Database.json(kept.recording()),
                            run,
                            sources.toArray(UUID[]::new),
                            ofDraft),
                    test.replace());
            return Audit.add(
                    sql,
                    caller.name(),
                    Audit.Action.TEST_KEPT,
                    flow,
                    "%s, from the run %s".formatted(kept.name(), run));
        });
        return listed(stored, kept.name(), recording, run, ofDraft);
    }

    private KeptTest withoutCredentials(KeptTest test, PastRun past) {
        Event.RunStarted started = past.started();
        JsonNode draft = started.draft();
        CatalogSnapshot.FlowVersion own = draft == null
                ? catalog.version(past.flowId(), requireNonNull(past.run().version()))
                : CatalogSnapshot.FlowVersion.draft(past.flowId(), draft);
        Redaction redacted = Redaction.of(
                test.recording(), catalog.snapshot(started.catalogRevision()), List.of(own), testRunner.scripts());
        if (!redacted.replays())
            throw Failure.conflict(
                    "This run can't be kept as a test: it holds a password or a token, and the flow takes another way once that is replaced with a stand-in. Keep a run that doesn't check one.");
        return new KeptTest(test.name(), redacted.recording()).checked();
    }

    public void delete(User caller, String flow, String name) {
        UUID id = drafts.editable(caller, flow).id();
        database.transaction(sql -> {
            row(id, name);
            sql.deleteFrom(FLOW_TESTS)
                    .where(FLOW_TESTS.FLOW_ID.eq(id), FLOW_TESTS.NAME.eq(name))
                    .execute();
            return Audit.add(sql, caller.name(), Audit.Action.TEST_DELETED, flow, name);
        });
    }

    private FlowTestsRecord row(UUID flow, String name) {
        return Optional.of(name)
                .filter(KeptTest::isName)
                .flatMap(_ ->
                        KeptTests.rowsOfDraft(
                                        database.sql(),
                                        FLOW_TESTS.FLOW_ID.eq(flow).and(FLOW_TESTS.NAME.eq(name)))
                                .stream()
                                .findFirst())
                .orElseThrow(() -> Failure.notFound("test", name));
    }

    /** Replays every test on the draft. */
    public List<ReplayTestRunner.Result> run(User caller, String flow) {
        CatalogSnapshot.FlowVersion draft = versions.toReplay(caller, flow, null);
        Predicate<UUID> mayOpen = pastRuns.flowsOpenTo(caller);
        return KeptTests.ofDraft(database.sql(), draft.flowId()).stream()
                .map(test -> testRunner.run(test, catalog.snapshot(), draft, mayOpen))
                .toList();
    }

    /** Rehearses the test's call on the draft, with the real model, and keeps that in its place. */
    public Listed recordAgain(User caller, String flow, String name) throws InterruptedException {
        FlowTestsRecord row = row(drafts.editable(caller, flow).id(), name);
        Recording old = Recording.read(Database.json(row.getRecording()));
        UUID source = row.getRunId();
        Run run = (source != null && pastRuns.mayWorkWith(caller, source)
                        ? rehearsals.again(caller, source)
                        : rehearseAsCaller(caller, flow, old))
                .result();
        String instead =
                "The test is as it was. To take the rehearsal %s in its place, keep that as a test of the same name"
                        .formatted(run.id());
        if (!run.status().hasEnded())
            throw Failure.conflict("The rehearsal is waiting. %s once it has ended.".formatted(instead));
        // A missing key or a provider's outage must not become the test's expected outcome.
        if (run.status() != Run.Status.SUCCEEDED
                && !run.status().toString().equals(old.ending().path("status").stringValue("")))
            throw Failure.conflict("The rehearsal did not succeed. %s %s."
                    .formatted(
                            Optional.ofNullable(run.error())
                                    .map(Failure.Info::message)
                                    .orElse("It was cancelled."),
                            instead));
        return keep(caller, flow, new NewTest(name, run.id().toString(), true), List.of(row.getSources()));
    }

    /** A recording may have been edited, so nothing is taken from it that the caller could not have asked for. */
    private RunHandle rehearseAsCaller(User caller, String flow, Recording old) {
        FlowContext context = actions.draft(caller, flow, old.action());
        ObjectNode given = Json.object().setAll(old.params().values());
        old.params()
                .objects()
                .forEach((source, objects) -> given.putArray(source)
                        .addAll(objects.stream()
                                .map(tracked -> tracked.unsaved()
                                        ? tracked.values(requireNonNull(tracked.given()))
                                        : Json.of(tracked.id()))
                                .toList()));
        Arguments params = actions.arguments(caller, context)
                .read(given.retain(ArgumentReader.names(context.action())), ValueType.Spelling.EXACT, "/params")
                .from(old.params().provenance());
        return runner.startStored(
                new RunInput(
                        caller,
                        context,
                        params,
                        RunOrigin.of("a test").naming(old.origin().names()).as(Rehearsal.by(caller))),
                null,
                _ -> {});
    }
}
