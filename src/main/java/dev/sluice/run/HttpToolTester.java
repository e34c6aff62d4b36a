package dev.sluice.run;

import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.FlowVersions;
import dev.sluice.catalog.httptool.HttpTool;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Run;
import dev.sluice.run.ownership.Runner;
import dev.sluice.value.ValueType;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Tries an HTTP tool before it is added to a flow. That is a real run, with a log. */
@Service
public class HttpToolTester {
    private final Catalog catalog;
    private final Drafts drafts;
    private final FlowVersions versions;
    private final RunnableActions runnables;
    private final Runner runner;

    HttpToolTester(Catalog catalog, Drafts drafts, FlowVersions versions, RunnableActions runnables, Runner runner) {
        this.catalog = catalog;
        this.drafts = drafts;
        this.versions = versions;
        this.runnables = runnables;
        this.runner = runner;
    }

    public Run run(User caller, String flow, HttpTool tool, JsonNode params) throws InterruptedException {
        drafts.editable(caller, flow);
        CatalogSnapshot.FlowVersion alone = versions.toTry(caller, flow, tool.action());
        FlowContext context =
                FlowContext.of(catalog.snapshot(), alone, alone.flow().actions().getFirst());
        Arguments given = runnables.arguments(caller, context).read(params, ValueType.Spelling.TEXT_TOO, "/params");
        return runner.start(new RunInput(caller, context, given, RunOrigin.of("a test of an HTTP tool")), null)
                .result();
    }
}
