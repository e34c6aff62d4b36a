package dev.sluice.cli;

import dev.sluice.catalog.ProjectHistory;
import dev.sluice.value.Json;
import java.util.Map;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(name = "history", description = "Lists a project's applies, the newest first.")
final class HistoryCommand extends RemoteCommand {
    @Parameters(paramLabel = "PROJECT")
    private String project = "";

    @Override
    public Integer call() throws InterruptedException {
        String path = "projects/%s/applies?limit=%d".formatted(encoded(project), ProjectHistory.MAX_KEPT);
        for (JsonNode apply : Json.parse(call("GET", path, null, Map.of())).path("items")) {
            out().println("%s  %s  %s%s"
                    .formatted(
                            apply.path("number"),
                            apply.path("appliedAt").stringValue(),
                            apply.path("appliedBy").stringValue(),
                            apply.hasNonNull("restores") ? "  back to " + apply.get("restores") : ""));
            PlanText.lines(apply, UnaryOperator.identity()).forEach(line -> out().println("    " + line));
        }
        return 0;
    }
}
