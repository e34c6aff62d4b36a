package dev.sluice.rehearsal;

import static dev.sluice.server.jooq.Tables.EVALUATIONS;
import static java.util.Objects.requireNonNull;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.FlowVersions;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.run.RunnableActions;
import dev.sluice.run.ownership.Runner;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.EvaluationsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.ShapeWriter;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Service;

/** Starts, lists and stops a flow's evaluations. {@link EvaluationRunner} does the work. */
@Service
public class Evaluations {
    static final String RUNNING = "running";
    private static final int KEPT = 50;

    private final Database database;
    private final Catalog catalog;
    private final Drafts drafts;
    private final FlowVersions versions;
    private final Users users;
    private final RunnableActions actions;
    private final Runner runner;
    private final EvaluationRunner evaluationRunner;

    Evaluations(
            Database database,
            Catalog catalog,
            Drafts drafts,
            FlowVersions versions,
            Users users,
            RunnableActions actions,
            Runner runner,
            EvaluationRunner evaluationRunner) {
        this.database = database;
        this.catalog = catalog;
        this.drafts = drafts;
        this.versions = versions;
        this.users = users;
        this.actions = actions;
        this.runner = runner;
        this.evaluationRunner = evaluationRunner;
    }

    /** Every case's params are checked against every variant first, so that a mistake costs no model calls. */
    public Scores start(User caller, String flow, Evaluation evaluation) {
        UUID flowId = drafts.editable(caller, flow).id();
        evaluation.check();
        CatalogSnapshot snapshot = catalog.snapshot();
        var problems = new Problems();
        Map<Integer, CatalogSnapshot.FlowVersion> byNumber = new TreeMap<>();
        for (int i = 0; i < evaluation.variants().size(); i++) {
            Evaluation.Variant variant = evaluation.variants().get(i);
            if (variant.model() != null && !snapshot.models().containsKey(variant.model()))
                problems.add(
                        "/variants/%d/model".formatted(i),
                        "There is no model %s. %s"
                                .formatted(
                                        Json.quoted(variant.model()),
                                        Texts.choices(snapshot.models().keySet())));
            CatalogSnapshot.FlowVersion version = versions.toRun(caller, flow, RequestedVersion.of(variant.version()));
            byNumber.put(version.number(), version);
        }
        for (int i = 0; i < evaluation.cases().size(); i++)
            evaluation.cases().get(i).expect().check("/cases/%d/expect".formatted(i), snapshot.schema(), problems);
        problems.throwAs(Failure.VALIDATION);
        for (CatalogSnapshot.FlowVersion version : byNumber.values()) {
            ArgumentReader arguments =
                    actions.arguments(caller, RunnableActions.callable(snapshot, version, evaluation.action()));
            for (int i = 0; i < evaluation.cases().size(); i++)
                arguments.read(
                        evaluation.cases().get(i).params(),
                        ValueType.Spelling.TEXT_TOO,
                        "/cases/%d/params".formatted(i));
        }
        Instant now = Ids.now();
        UUID id = Ids.at(now);
        database.transaction(sql -> {
            sql.executeInsert(new EvaluationsRecord(
                    id,
                    flowId,
                    caller.id(),
                    Database.json(ShapeWriter.write(evaluation)),
                    Optional.ofNullable(byNumber.get(0))
                            .map(draft -> Database.json(ShapeWriter.write(draft.flow())))
                            .orElse(null),
                    Database.json(List.of()),
                    RUNNING,
                    now.atOffset(ZoneOffset.UTC)));
            return sql.deleteFrom(EVALUATIONS)
                    .where(
                            EVALUATIONS.STATUS.ne(RUNNING),
                            EVALUATIONS.ID.in(DSL.select(EVALUATIONS.ID)
                                    .from(EVALUATIONS)
                                    .where(EVALUATIONS.FLOW_ID.eq(flowId))
                                    .orderBy(EVALUATIONS.ID.desc())
                                    .offset(KEPT)))
                    .execute();
        });
        return get(caller, flow, id);
    }

    /** The newest first. */
    public List<Scores> list(User caller, String flow) {
        return database.sql()
                .selectFrom(EVALUATIONS)
                .where(EVALUATIONS.FLOW_ID.eq(drafts.editable(caller, flow).id()))
                .orderBy(EVALUATIONS.ID.desc())
                .fetch(this::scores);
    }

    public Scores get(User caller, String flow, UUID id) {
        if (row(caller, flow, id).getStatus().equals(RUNNING)) evaluationRunner.advance(id);
        return scores(row(caller, flow, id));
    }

    /** Verdicts that have been reached are kept. */
    public Scores cancel(User caller, String flow, UUID id) {
        row(caller, flow, id);
        database.sql()
                .update(EVALUATIONS)
                .set(EVALUATIONS.STATUS, "cancelled")
                .where(EVALUATIONS.ID.eq(id), EVALUATIONS.STATUS.eq(RUNNING))
                .execute();
        Scores scores = get(caller, flow, id);
        scores.attempts().stream()
                .filter(attempt -> attempt.verdict() == null)
                .forEach(attempt -> runner.cancel(requireNonNull(attempt.run())));
        return scores;
    }

    private EvaluationsRecord row(User caller, String flow, UUID id) {
        return database.sql()
                .fetchOptional(
                        EVALUATIONS,
                        EVALUATIONS.ID.eq(id),
                        EVALUATIONS.FLOW_ID.eq(drafts.editable(caller, flow).id()))
                .orElseThrow(() -> Failure.notFound("evaluation", id));
    }

    private Scores scores(EvaluationsRecord row) {
        return Scores.of(
                row.getId(),
                users.get(row.getUserId()).name(),
                row.getCreatedAt().toInstant(),
                row.getStatus(),
                EvaluationRunner.definition(row),
                EvaluationRunner.attempts(row));
    }
}
