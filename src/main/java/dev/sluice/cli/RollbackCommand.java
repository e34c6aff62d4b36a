package dev.sluice.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(
        name = "rollback",
        description = "Takes a project back to an earlier apply, and keeps the data of newer properties.")
final class RollbackCommand extends PlanningCommand {
    @Parameters(paramLabel = "PROJECT")
    private String project = "";

    @Option(
            names = "--to",
            paramLabel = "NUMBER",
            description = "From history. Left out, the apply before the one that the project is at.")
    private @Nullable Integer to;

    @Mixin
    private final ChangeOptions change = new ChangeOptions();

    @Override
    public Integer call() throws InterruptedException {
        JsonNode plan = ask(
                "projects/%s/rollback?%s%s".formatted(encoded(project), change.query(), to == null ? "" : "&to=" + to),
                BundleInput.NONE,
                false);
        if (plan.has("refusals")) return SluiceCommand.REFUSED;
        errors().println(change.closing(plan, "Applied."));
        return 0;
    }
}
