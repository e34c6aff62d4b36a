package dev.sluice.effect;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.effect.Effect;
import dev.sluice.script.Program;
import dev.sluice.script.Sandbox;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Bytes;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Runs a program in the sandbox, which changes nothing but the agent's own working folder.
 *
 * @param folder names that folder, which is as the last program left it
 * @param keeps by their paths, the files to keep in it
 */
public record ProgramEffect(Program program, int seconds, String folder, Predicate<String> keeps)
        implements BuiltInEffect<Program.Outcome>, Effect.ReadOnly<Program.Outcome> {
    @Override
    public String name() {
        return "program";
    }

    /** A recording has no files' content, so of those only the names count. */
    @Override
    public JsonNode describe() {
        ObjectNode all = Json.object()
                .put("language", program.language().toString())
                .put("code", EffectDescriptions.text(program.code()))
                .set("files", Json.of(program.files().keySet()));
        for (String name : program.names())
            all.withObjectProperty("objects")
                    .put(
                            name,
                            EffectDescriptions.digest(
                                    requireNonNull(program.files().get(name + ".json"))
                                            .load()));
        return all;
    }

    /** It may have changed its working folder, which a second try would then start from. */
    @Override
    public boolean isRepeatable() {
        return false;
    }

    @Override
    public Program.Outcome perform(ServerContext server) throws InterruptedException {
        WorkingFolders.Folder stored = server.service(WorkingFolders.class).of(server.runId(), server.origin(), folder);
        Program whole = program.with(stored.read());
        Program.Outcome outcome = server.service(Sandbox.class).run(whole.fits() ? whole : program, seconds);
        Map<String, Bytes> kept = new TreeMap<>(outcome.files());
        kept.keySet().removeIf(keeps.negate());
        boolean fits = program.with(kept).fits();
        server.storeWithResult(stored.replacing(fits ? kept : Map.of()));
        if (whole.fits() && fits) return outcome;
        String output = "%s\n[The working folder passed %d MB, and has been emptied.]"
                .formatted(outcome.output(), Sandbox.FOLDER_MB);
        return new Program.Outcome(outcome.exitCode(), outcome.timedOut(), output, outcome.files());
    }
}
