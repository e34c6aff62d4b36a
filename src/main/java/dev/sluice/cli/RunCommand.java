package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.cli.SluiceCommand.ExitException;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Command(name = "run", description = "Runs an action, and prints its result as JSON.")
final class RunCommand extends RemoteCommand {
    private static final Pattern PARAM = Pattern.compile("(?s)([^=:]+)(:?=)(.*)");

    @Parameters(index = "0", paramLabel = "FLOW")
    private String flow = "";

    @Parameters(index = "1", paramLabel = "ACTION")
    private String action = "";

    @Parameters(
            index = "2..*",
            paramLabel = "PARAM",
            description = "name=text, or name:=JSON for a number, a boolean, a list or an object.")
    private List<String> params = new ArrayList<>();

    @Option(names = "--params", paramLabel = "FILE", description = "A JSON object of params, or - for standard input.")
    private @Nullable String file;

    @Option(names = "--draft", description = "Runs the draft.")
    private boolean draft;

    @Option(
            names = "--approvals-at-least",
            paramLabel = "LEVEL",
            description = "review or person: raises the approval of what its agents call.")
    private String atLeast = "none";

    @Option(
            names = "--approvals-at-most",
            paramLabel = "LEVEL",
            description = "none or review: lowers it, if an admin has allowed you to.")
    private String atMost = "person";

    @Option(names = "--rehearse", description = "Stages its writes, and holds back what it would send.")
    private boolean rehearse;

    @Option(names = "--async", description = "Prints the run's id at once, and doesn't wait.")
    private boolean async;

    @Option(names = "--full", description = "Prints the whole run, however it ends.")
    private boolean full;

    @Option(
            names = "--idempotency-key",
            paramLabel = "KEY",
            description = "The same key gives the same run, so a job can be repeated safely.")
    private @Nullable String idempotencyKey;

    @Override
    public Integer call() throws InterruptedException {
        Map<String, String> headers = new HashMap<>(async ? Map.of("Prefer", "respond-async") : Map.of());
        if (idempotencyKey != null) headers.put("Idempotency-Key", idempotencyKey);
        JsonNode run = Json.parse(call(
                "POST",
                "flows/%s/actions/%s/runs?rehearse=%s%s"
                        .formatted(encoded(flow), encoded(action), rehearse, draft ? "&version=draft" : ""),
                Json.bytes(Map.of("params", given(), "approvals", Map.of("atLeast", atLeast, "atMost", atMost))),
                headers));
        String id = run.path("id").stringValue();
        String status = run.path("status").stringValue();
        boolean succeeded = status.equals("succeeded");
        if (full || async || succeeded)
            out().println(full ? Json.pretty(run) : async ? id : Json.pretty(run.path("result")));
        if (rehearse)
            errors().println("Nothing is saved or sent. Review and commit it at /runs/%s/rehearsal on the server."
                    .formatted(id));
        if (async || succeeded) return 0;
        JsonNode error = run.path("error");
        errors().println(
                        error.isObject()
                                ? "The run %s failed (%s): %s"
                                        .formatted(
                                                id,
                                                error.path("code").stringValue(),
                                                error.path("message").stringValue())
                                : "The run %s is %s.".formatted(id, status));
        return run.path("endedAt").isNull() ? SluiceCommand.NOT_ENDED : SluiceCommand.REFUSED;
    }

    private JsonNode given() {
        if (!((file == null ? Json.object() : parse(file, sluice.read(file))) instanceof ObjectNode all))
            throw new ExitException(SluiceCommand.WRONG, "%s must hold a JSON object.".formatted(file));
        for (String param : params) {
            Matcher parts = PARAM.matcher(param);
            if (!parts.matches())
                throw new ExitException(
                        SluiceCommand.WRONG, "A param is name=text or name:=JSON, not %s.".formatted(param));
            all.set(
                    parts.group(1),
                    parts.group(2).equals("=")
                            ? Json.of(parts.group(3))
                            : parse(parts.group(1), parts.group(3).getBytes(UTF_8)));
        }
        return all;
    }

    private static JsonNode parse(String what, byte[] json) {
        try {
            return Json.parse(json);
        } catch (Failure notJson) {
            throw new ExitException(SluiceCommand.WRONG, what + ": " + notJson.getMessage());
        }
    }
}
