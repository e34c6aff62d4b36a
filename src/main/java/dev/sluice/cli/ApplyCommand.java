package dev.sluice.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import tools.jackson.databind.JsonNode;

@Command(name = "apply", description = "Publishes a bundle, all or nothing, and says what that changed.")
final class ApplyCommand extends PlanningCommand {
    @Mixin
    private final BundleOptions bundle = new BundleOptions();

    @Mixin
    private final ChangeOptions change = new ChangeOptions();

    @Override
    public Integer call() throws InterruptedException {
        BundleInput input = BundleInput.read(bundle.file(), sluice);
        JsonNode plan = ask("apply?" + bundle.query() + "&" + change.query(), input, false);
        if (plan.has("refusals")) return SluiceCommand.REFUSED;
        String done = bundle.isDraft() ? "Applied, with its flows as drafts." : "Applied.";
        errors().println(change.closing(
                plan, plan.path("changes").isEmpty() ? done + " No model, class or flow has changed." : done));
        return 0;
    }
}
