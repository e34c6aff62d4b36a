package dev.sluice.cli;

import dev.sluice.value.Json;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(name = "apply", description = "Publishes a bundle, all or nothing.")
final class ApplyCommand extends RemoteCommand {
    @Parameters(paramLabel = "FILE", description = "The bundle, or - for standard input.")
    private String file = "";

    @Option(names = "--draft", description = "Saves its flows as drafts, and changes nothing that is live.")
    private boolean draft;

    @Option(
            names = "--keep-live",
            description = "With --draft, leaves out its changes to live models and classes instead of refusing them.")
    private boolean keepLive;

    @Option(
            names = "--drop",
            description = "Lets stored values go that its classes have no place for, and tests that it doesn't list.")
    private boolean drop;

    @Option(names = "--force", description = "Publishes versions that fail their tests.")
    private boolean force;

    @Option(
            names = "--create-accounts",
            description = "Makes the service accounts that its triggers run as, if they are missing.")
    private boolean createAccounts;

    @Option(names = "--dry-run", description = "Lists what would change, and changes nothing.")
    private boolean dryRun;

    @Override
    public Integer call() throws InterruptedException {
        JsonNode applied = Json.parse(call(
                "POST",
                "apply?publish=%s&drop=%s&force=%s&keepLive=%s&createAccounts=%s&dryRun=%s"
                        .formatted(!draft, drop, force, keepLive, createAccounts, dryRun),
                sluice.read(file),
                Map.of()));
        applied.path("changes")
                .forEach(change -> errors().println("%s %s %s"
                        .formatted(
                                change.path("op").stringValue(),
                                change.path("kind").stringValue(),
                                change.path("name").stringValue())));
        for (JsonNode account : applied.path("accounts")) {
            String name = account.path("name").stringValue();
            errors().println("create account " + name);
            for (JsonNode role : account.path("withheld"))
                errors().println("warning: %s doesn't get the role %s, which is in use here already."
                        .formatted(name, role.stringValue()));
        }
        JsonNode warnings = applied.path("warnings");
        if (!warnings.isEmpty()) errors().println(lines(warnings, "warning: "));
        errors().println(
                        dryRun
                                ? "Nothing was changed, as this was a dry run."
                                : draft ? "Applied, with its flows as drafts." : "Applied.");
        return 0;
    }
}
