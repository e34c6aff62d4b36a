package dev.sluice.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

@Command(
        name = "plan",
        description =
                "Says what applying a bundle would do, and changes nothing. It exits with 1 if the apply would be refused.")
final class PlanCommand extends PlanningCommand {
    @Mixin
    private final BundleOptions bundle = new BundleOptions();

    @Option(names = "--check", description = "Exits with 5 if something would change.")
    private boolean check;

    @Override
    public Integer call() throws InterruptedException {
        JsonNode plan = ask("apply?dryRun=true&" + bundle.query(), BundleInput.read(bundle.file(), sluice), true);
        if (plan.has("refusals")) {
            errors().println(
                            plan.has("planId")
                                    ? "An apply would be refused."
                                    : "An apply would be refused. Tests and stored values are checked once that is mended.");
            return SluiceCommand.REFUSED;
        }
        errors().println(plan.path("changes").isEmpty() ? "No model, class or flow would change." : howToApply(plan));
        return check && !plan.path("changes").isEmpty() ? SluiceCommand.WOULD_CHANGE : 0;
    }
}
