package dev.sluice.cli;

import static java.util.Objects.requireNonNull;

import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.tests.KeptTest;
import dev.sluice.catalog.tests.KeptTests;
import dev.sluice.cli.SluiceCommand.ExitException;
import dev.sluice.cli.SluiceCommand.Subcommand;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.plugin.Plugins;
import dev.sluice.rehearsal.ReplayTestRunner;
import dev.sluice.run.replay.Divergence;
import dev.sluice.script.Scripts;
import dev.sluice.server.Settings;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "test-flows",
        description = "Replays the tests in a bundle on its flows. It needs no server, database or model.")
final class TestFlowsCommand extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "An export: a file, a folder, or - for standard input.")
    private String file = "";

    @Option(names = "--flow", paramLabel = "NAME", description = "Only this flow's tests.")
    private @Nullable String only;

    @Option(names = "--junit", paramLabel = "FILE", description = "Also writes the results there, as JUnit XML.")
    private @Nullable Path junit;

    @Override
    public Integer call() throws IOException, XMLStreamException {
        Plugins.install(Settings.from(sluice.environment()).pluginsDir())
                .broken()
                .forEach(plugin ->
                        errors().printf("The plug-in %s did not load. %s%n", plugin.file(), plugin.problem()));
        BundleInput input = BundleInput.read(file, sluice);
        List<JUnitReport.Case> cases = new ArrayList<>();
        try (var scripts = new Scripts()) {
            var testRunner = new ReplayTestRunner(scripts);
            KeptTests.Split split = KeptTests.split(Json.parse(requireNonNull(input.bytes())), testRunner);
            CatalogSnapshot snapshot = Bundle.snapshotOf(split.bundle());
            for (int i = 0; i < split.bundle().path("flows").size(); i++) {
                String flow = split.bundle().path("flows").path(i).path("name").stringValue();
                for (KeptTest test : only == null || only.equals(flow)
                        ? split.byPlace().getOrDefault("/flows/" + i, List.of())
                        : List.<KeptTest>of()) {
                    long started = System.nanoTime();
                    ReplayTestRunner.Result result = testRunner.run(
                            test, snapshot, requireNonNull(snapshot.flows().get(flow)), _ -> true);
                    var one = new JUnitReport.Case(
                            flow,
                            test.name(),
                            Duration.ofNanos(System.nanoTime() - started),
                            result.summary(),
                            sideBySide(result.difference()));
                    cases.add(one);
                    out().println(
                                    result.passed()
                                            ? "pass  %s: %s".formatted(flow, test.name())
                                            : "FAIL  %s: %s%n%s"
                                                    .formatted(
                                                            flow,
                                                            test.name(),
                                                            (one.failure() + "\n" + one.detail())
                                                                    .indent(6)
                                                                    .stripTrailing()));
                }
            }
        } catch (Failure wrong) {
            throw new ExitException(
                    SluiceCommand.WRONG,
                    input.files().isEmpty()
                            ? "%s: %s".formatted(file, wrong.getMessage())
                            : RemoteCommand.lines(Json.of(wrong.asProblems()), input::place));
        }
        // A job that tests nothing must not look like one that passed.
        if (cases.isEmpty())
            throw new ExitException(
                    SluiceCommand.WRONG,
                    "%s has no tests%s. An export has them only for the flows that its user edits."
                            .formatted(file, only == null ? "" : " of a flow " + only));
        if (junit != null) JUnitReport.write(cases, junit);
        long failed = cases.stream().filter(one -> one.failure() != null).count();
        errors().println("%s, %d failed.".formatted(Texts.count(cases.size(), "test"), failed));
        return failed == 0 ? 0 : SluiceCommand.REFUSED;
    }

    private static String sideBySide(@Nullable Divergence difference) {
        return difference == null
                ? ""
                : "expected: %s\nactual: %s"
                        .formatted(Json.pretty(difference.expected()), Json.pretty(difference.actual()));
    }
}
