package dev.sluice.rehearsal;

import static java.util.stream.Collectors.joining;

import dev.sluice.flow.Library;
import dev.sluice.run.engine.Amendments;
import dev.sluice.run.engine.Recording;
import dev.sluice.run.engine.Replay;
import dev.sluice.script.Scripts;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Takes the credentials out of a recording. They get stand-ins, and a replay then works out what the flow sends with those,
 * so that it doesn't matter how the flow encodes, signs or cuts them.
 *
 * @param replays false if the flow takes another way with the stand-ins, so that the recording is no test of it
 */
record Redaction(JsonNode recording, boolean replays) {
    /** Set in a recording that has its stand-ins. */
    private static final String DONE = "redacted";

    private static final List<String> PARTS_WITH_DATA = List.of("account", "params", "origin", "verbs", "ending");

    /** @param versions of the recording's flow. The first that passes it is replayed */
    static Redaction of(JsonNode recording, Library library, List<Library.Version> versions, Scripts scripts) {
        List<Credentials.Found> all =
                !recording.isObject() || recording.has(DONE) ? List.of() : credentials(recording, versions);
        if (all.isEmpty()) return new Redaction(recording, true);
        for (Library.Version version : versions) {
            Amendments original = amend(recording, library, version, scripts)
                    .filter(Amendments::isEmpty)
                    .orElse(null);
            if (original == null) continue;
            for (List<Credentials.Found> some : List.of(all, fewest(all))) {
                JsonNode edited = withStandIns(recording, some);
                Optional<Amendments> amended =
                        amend(edited, library, version, scripts).filter(original::wentTheSameWayAs);
                if (amended.isPresent())
                    return new Redaction(amended.get().applyTo(edited).put(DONE, true), true);
            }
            return new Redaction(withStandIns(recording, all), false);
        }
        // It fails already, and a replay would make it pass.
        return new Redaction(withStandIns(recording, all), true);
    }

    /** Without what is written in the flow, as an export has that anyway and the flow may compare with it. */
    private static List<Credentials.Found> credentials(JsonNode recording, List<Library.Version> versions) {
        List<Credentials.Found> found =
                Credentials.in(Json.object().setAll(recording.asObject()).retain(PARTS_WITH_DATA));
        if (found.isEmpty()) return found;
        String known = recording.path("run").toString()
                + recording.at("/account/id")
                + versions.stream()
                        .limit(1)
                        .map(version -> version.document().toString())
                        .collect(joining());
        return found.stream()
                .filter(one -> !StandIns.isStandIn(one.value()) && !known.contains(one.value()))
                .toList();
    }

    /** For a flow that reads them: leaves what may be a mere word, and a JWT's claims, which open nothing without their signature. */
    private static List<Credentials.Found> fewest(List<Credentials.Found> all) {
        return all.stream()
                .filter(Credentials.Found::isSure)
                .map(one -> Credentials.JWT.matcher(one.value()).matches()
                        ? new Credentials.Found(
                                one.value().substring(one.value().lastIndexOf('.') + 1), one.text(), true)
                        : one)
                .toList();
    }

    private static JsonNode withStandIns(JsonNode recording, List<Credentials.Found> credentials) {
        var standIns = new StandIns(credentials, StandIns.lastNumberIn(recording.toString()));
        ObjectNode edited = Json.object().setAll(recording.asObject());
        PARTS_WITH_DATA.forEach(part -> edited.set(part, standIns.putInto(recording.path(part))));
        return edited;
    }

    private static Optional<Amendments> amend(
            JsonNode recording, Library library, Library.Version version, Scripts scripts) {
        try {
            return Replay.amending(Recording.read(recording), library, version, scripts);
        } catch (Failure | JacksonException _) {
            return Optional.empty(); // a stand-in has taken the place of a word with a fixed meaning
        }
    }
}
