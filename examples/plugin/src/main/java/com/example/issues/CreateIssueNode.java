package com.example.issues;

import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.setting.Prompt;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Heading;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import org.jspecify.annotations.Nullable;

@Kind(name = "createIssue", icon = "circle-dot", group = "GitHub", help = "Opens an issue in a GitHub repository.")
record CreateIssueNode(
        @Help("One line that says what is wrong.") Binding<String> title,
        @Help("In Markdown.") @Nullable Prompt body,

        @Help("An integer variable, which gets the new issue's number.") @Nullable
        VariableRef into,

        @Heading("Repository") Repository repository)
        implements NodeType {

    @Override
    public String run(Frame frame) {
        // Bindings are resolved in a step, so that a run which resumes after a crash has the same request.
        CreateIssueEffect request = frame.step(
                "request",
                CreateIssueEffect.class,
                scope -> new CreateIssueEffect(
                        repository, scope.resolve(title), body == null ? "" : scope.resolve(body.text())));
        Issue issue = frame.call("create", Issue.class, request);
        if (into != null)
            frame.step("into", scope -> scope.set(into.name(), Json.of(issue.number()), ValueType.Spelling.EXACT));
        return "#" + issue.number();
    }

    @Override
    public String summary() {
        return repository.name();
    }
}
