package dev.sluice.api;

import static java.util.stream.Collectors.joining;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.httptool.HttpTool;
import dev.sluice.catalog.httptool.OpenApi;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.run.HttpToolTester;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Shapes;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes actions that call web APIs. */
@RestController
@RequestMapping("/api/v1")
record HttpToolRoutes(Drafts drafts, HttpToolTester tester) {
    record NewTool(
            HttpTool tool,

            @Help("The place of an Agent node, such as /actions/0/nodes/0.")
            String agent,

            int revision) {}

    record Trial(HttpTool tool, @Default("{}") JsonNode params) {}

    record Added(int revision, List<Problem> problems, List<Problem> warnings) {
        Added(Drafts.Draft draft) {
            this(
                    draft.stored().revision(),
                    draft.checked().problems(),
                    draft.checked().warnings());
        }
    }

    @Doc(
            value = "Adds a private action with an http node to the draft, and gives it to an agent",
            takes = NewTool.class)
    @PostMapping("/flows/{flow}/draft/http-tools")
    Added add(User caller, @PathVariable String flow, HttpServletRequest request) throws IOException {
        JsonNode draft = drafts.editable(caller, flow).draft().deepCopy();
        NewTool wanted = JsonBodies.as(NewTool.class, request);
        wanted.tool().addTo(draft, wanted.agent());
        return new Added(drafts.save(caller, flow, draft, wanted.revision()));
    }

    @Doc("Really sends an HTTP tool's request, and leaves the draft as it is")
    @PostMapping("/flows/{flow}/draft/http-tools/test")
    Run test(User caller, @PathVariable String flow, @Body Trial trial) throws InterruptedException {
        return tester.run(caller, flow, trial.tool(), trial.params());
    }

    @Doc(
            value = "The operations of an OpenAPI 3 document",
            body = {"application/json", "application/yaml"})
    @PostMapping("/openapi/operations")
    Page<OpenApi.Operation> operations(User caller, HttpServletRequest request) throws IOException {
        return new Page<>(document(caller, request).operations(), null);
    }

    @Doc(
            value = "Makes a draft flow with an action for each chosen operation of an OpenAPI 3 document",
            body = {"application/json", "application/yaml"},
            query = {
                "name: the flow's",
                "operations: their names, with commas between",
                "baseUrl: left out, it is the document's first server",
                "connection: the name of the one that signs in",
                "account: at a connection that people sign in to: caller, team or @name",
                "secret: in place of a connection, the name of the one to send",
                "runBy: roles, with commas between"
            })
    @PostMapping("/openapi/import")
    @ResponseStatus(HttpStatus.CREATED)
    Added importFlow(User caller, HttpServletRequest request) throws IOException {
        OpenApi document = document(caller, request);
        ObjectNode choice = JsonBodies.query(request);
        Stream.of("operations", "runBy")
                .forEach(list -> choice.set(
                        list,
                        Json.of(Texts.words(HttpFields.texts(choice.path(list)).collect(joining(","))))));
        return new Added(drafts.create(caller, document.flow(Shapes.read(OpenApi.Choice.class, choice))));
    }

    private static OpenApi document(User caller, HttpServletRequest request) throws IOException {
        if (!caller.builds()) throw Failure.permission("Only a builder may import an API.");
        return new OpenApi(
                JsonBodies.body(request, OpenApi.MAX_MB),
                JsonBodies.encoding(request).orElse(null));
    }
}
