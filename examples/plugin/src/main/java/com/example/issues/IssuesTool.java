package com.example.issues;

import dev.sluice.flow.Frame;
import dev.sluice.flow.Tool;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Kind;
import java.util.List;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "issues",
        label = "GitHub issues",
        icon = "circle-dot",
        help = "Lets the agent read and open issues in one repository.")
record IssuesTool(Repository repository) implements Tool {

    @Override
    public List<ToolFunction> functions(Frame frame, ToolSession session) {
        return List.of(
                ToolFunction.of(
                        "read_issue",
                        "Returns an issue of %s.".formatted(repository.name()),
                        List.of(ToolArgument.whole("number", 1, Integer.MAX_VALUE, "The issue's number.", true)),
                        this::read),
                ToolFunction.of(
                                "create_issue",
                                "Opens an issue in %s.".formatted(repository.name()),
                                List.of(
                                        ToolArgument.text("title", 256, "One line that says what is wrong.", true),
                                        ToolArgument.text("body", 65_536, "The details, in Markdown.", false)),
                                this::create)
                        .labelled("Opened an issue"));
    }

    private Issue read(Frame call, JsonNode input) {
        return call.call(
                "read",
                Issue.class,
                new ReadIssueEffect(repository, input.path("number").intValue()));
    }

    private Issue create(Frame call, JsonNode input) {
        var request =
                new CreateIssueEffect(repository, Json.spliced(input.path("title")), Json.spliced(input.path("body")));
        return call.call("create", Issue.class, request);
    }
}
