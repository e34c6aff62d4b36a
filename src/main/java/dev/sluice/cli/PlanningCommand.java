package dev.sluice.cli;

import dev.sluice.value.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/** A command whose answer is a plan. */
abstract class PlanningCommand extends RemoteCommand {
    @Option(
            names = "--drop",
            description = "Lets stored values go that its classes have no place for, and tests that it doesn't list.")
    private boolean drop;

    @Option(
            names = "--force",
            description =
                    "Publishes versions that fail their tests, and a project that lacks a secret or a connection.")
    private boolean force;

    @Option(names = "--json", description = "Prints the plan as JSON, on standard output.")
    private boolean json;

    /** The options of a command that applies its plan. */
    static final class ChangeOptions {
        @Option(names = "--dry-run", description = "Lists what would change, and changes nothing.")
        private boolean dryRun;

        @Option(
                names = "--plan",
                paramLabel = "ID",
                description = "Goes ahead only if the plan is still the one with this id.")
        private @Nullable String planId;

        String query() {
            return "dryRun=" + dryRun + (planId == null ? "" : "&plan=" + encoded(planId));
        }

        String closing(JsonNode plan, String ifApplied) {
            return dryRun ? "%s%nNothing was changed, as this was a dry run.".formatted(howToApply(plan)) : ifApplied;
        }
    }

    /** The options of a command that sends a bundle. */
    static final class BundleOptions {
        @Parameters(paramLabel = "FILE", description = "The bundle: a file, a folder, or - for standard input.")
        private String file = "";

        @Option(names = "--draft", description = "Saves its flows as drafts, and changes nothing that is live.")
        private boolean draft;

        @Option(
                names = "--keep-live",
                description =
                        "With --draft, leaves out its changes to live models and classes instead of refusing them.")
        private boolean keepLive;

        @Option(
                names = "--create-accounts",
                description = "Makes the service accounts that its triggers run as, if they are missing.")
        private boolean createAccounts;

        String file() {
            return file;
        }

        boolean isDraft() {
            return draft;
        }

        String query() {
            return "publish=%s&keepLive=%s&createAccounts=%s".formatted(!draft, keepLive, createAccounts);
        }
    }

    /**
     * Sends the request, and prints and gives its plan, which has refusals if it was refused.
     *
     * @param path with a query
     * @param isResult whether the plan is what the command is for, and so goes to standard output
     */
    JsonNode ask(String path, BundleInput input, boolean isResult) throws InterruptedException {
        JsonNode plan;
        JsonNode reasons = Json.array();
        try {
            plan = Json.parse(
                    call("POST", "%s&drop=%s&force=%s".formatted(path, drop, force), input.bytes(), Map.of()));
        } catch (RefusedException refused) {
            JsonNode problem = refused.problem();
            if (!problem.has("plan")) throw refused.placedBy(input::place);
            plan = problem.get("plan");
            reasons = problem.has("problems") ? problem.get("problems") : plan.path("refusals");
        }
        if (!reasons.isEmpty()) errors().println(lines(reasons, input::place));
        List<String> lines = PlanText.lines(plan, input::place);
        if (json) out().println(Json.pretty(plan));
        else if (isResult) lines.forEach(out()::println);
        else if (reasons.isEmpty()) lines.forEach(errors()::println);
        else if (!lines.isEmpty()) {
            errors().println("Nothing was changed. This was the plan:");
            lines.forEach(line -> errors().println("  " + line));
        }
        if (!reasons.isEmpty() && path.contains("&plan=") && plan.has("planId")) errors().println(howToApply(plan));
        return plan;
    }

    static String howToApply(JsonNode plan) {
        return "To apply this plan and no other, give --plan %s."
                .formatted(plan.path("planId").stringValue(""));
    }
}
