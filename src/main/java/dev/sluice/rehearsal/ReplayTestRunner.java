package dev.sluice.rehearsal;

import dev.sluice.catalog.tests.KeptTest;
import dev.sluice.catalog.tests.TestRunner;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.run.replay.Divergence;
import dev.sluice.run.replay.Recording;
import dev.sluice.run.replay.Replay;
import dev.sluice.script.Scripts;
import dev.sluice.value.Failure;
import dev.sluice.value.SchemaName;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Runs a flow's tests by replaying them. It needs no database, so the test-flows command can use it too. */
@Component
@SchemaName("Examination")
public record ReplayTestRunner(Scripts scripts) implements TestRunner {
    /** @param summary the difference in a few words */
    public record Result(
            String name,
            boolean passed,
            @Nullable Divergence difference,
            @Nullable String summary) {}

    public Result run(
            KeptTest test, CatalogSnapshot snapshot, CatalogSnapshot.FlowVersion version, Predicate<UUID> mayOpen) {
        Recording recording;
        try {
            recording = Recording.read(test.recording());
        } catch (Failure damaged) {
            return new Result(test.name(), false, null, damaged.getMessage());
        }
        Optional<Divergence> difference = Replay.of(recording, snapshot, version, scripts, mayOpen);
        return new Result(
                test.name(),
                difference.isEmpty(),
                difference.orElse(null),
                difference.map(Divergence::summary).orElse(null));
    }

    @Override
    public void check(JsonNode recording) {
        Recording.read(recording);
    }

    @Override
    public Optional<String> failure(KeptTest test, CatalogSnapshot snapshot, CatalogSnapshot.FlowVersion version) {
        return Optional.ofNullable(run(test, snapshot, version, _ -> false).summary());
    }

    @Override
    public KeptTest withoutCredentials(
            KeptTest test, CatalogSnapshot snapshot, List<CatalogSnapshot.FlowVersion> versions) {
        return new KeptTest(
                test.name(),
                Redaction.of(test.recording(), snapshot, versions, scripts).recording());
    }
}
