package dev.sluice.rehearsal;

import static java.util.stream.Collectors.joining;

import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.run.replay.Recording;
import dev.sluice.run.replay.RecordingAmendments;
import dev.sluice.run.replay.Replay;
import dev.sluice.script.Scripts;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Removes the credentials from a recording. They are replaced with stand-ins, and a replay then works out what the flow sends with those, so
 * it doesn't matter how the flow encodes, signs or cuts them.
 *
 * @param replays false if the flow takes a different path with the stand-ins, so that the recording can't serve as a test
 */
record Redaction(JsonNode recording, boolean replays) {
    /** Set in a recording that has its stand-ins. */
    private static final String DONE = "redacted";

    private static final List<String> PARTS_WITH_DATA = List.of("account", "params", "origin", "verbs", "ending");

    /** @param versions versions of the recording's flow. The first one that passes the recording is replayed */
    static Redaction of(
            JsonNode recording, CatalogSnapshot snapshot, List<CatalogSnapshot.FlowVersion> versions, Scripts scripts) {
        List<CredentialFinder.Found> all =
                !recording.isObject() || recording.has(DONE) ? List.of() : credentials(recording, versions);
        if (all.isEmpty()) return new Redaction(recording, true);
        for (CatalogSnapshot.FlowVersion version : versions) {
            RecordingAmendments original = amend(recording, snapshot, version, scripts)
                    .filter(RecordingAmendments::isEmpty)
                    .orElse(null);
            if (original == null) continue;
            for (List<CredentialFinder.Found> some : List.of(all, fewest(all))) {
                JsonNode edited = withStandIns(recording, some);
                Optional<RecordingAmendments> amended =
                        amend(edited, snapshot, version, scripts).filter(original::wentTheSameWayAs);
                if (amended.isPresent())
                    return new Redaction(amended.get().applyTo(edited).put(DONE, true), true);
            }
            return new Redaction(withStandIns(recording, all), false);
        }
        // No version passes this recording, and amending it by a replay would hide that.
        return new Redaction(withStandIns(recording, all), true);
    }

    /** Leaves out values that are written in the flow itself, as an export has those anyway and the flow may compare with them. */
    private static List<CredentialFinder.Found> credentials(
            JsonNode recording, List<CatalogSnapshot.FlowVersion> versions) {
        List<CredentialFinder.Found> found =
                CredentialFinder.in(Json.copy(recording).retain(PARTS_WITH_DATA));
        if (found.isEmpty()) return found;
        String known = recording.path("run").toString()
                + recording.at("/account/id")
                + versions.stream()
                        .limit(1)
                        .map(version -> version.document().toString())
                        .collect(joining());
        return found.stream()
                .filter(one -> !CredentialStandIns.isStandIn(one.value()) && !known.contains(one.value()))
                .toList();
    }

    /**
     * The fallback for a flow that reads its credentials. It keeps what may be an ordinary word, and a JWT's claims, which are useless without
     * the signature.
     */
    private static List<CredentialFinder.Found> fewest(List<CredentialFinder.Found> all) {
        return all.stream()
                .filter(CredentialFinder.Found::isSure)
                .map(one -> CredentialFinder.JWT.matcher(one.value()).matches()
                        ? new CredentialFinder.Found(
                                one.value().substring(one.value().lastIndexOf('.') + 1), one.text(), true)
                        : one)
                .toList();
    }

    private static JsonNode withStandIns(JsonNode recording, List<CredentialFinder.Found> credentials) {
        var standIns = new CredentialStandIns(credentials, CredentialStandIns.lastNumberIn(recording.toString()));
        ObjectNode edited = Json.copy(recording);
        PARTS_WITH_DATA.forEach(part -> edited.set(part, standIns.putInto(recording.path(part))));
        return edited;
    }

    private static Optional<RecordingAmendments> amend(
            JsonNode recording, CatalogSnapshot snapshot, CatalogSnapshot.FlowVersion version, Scripts scripts) {
        try {
            return Replay.amending(Recording.read(recording), snapshot, version, scripts);
        } catch (Failure | JacksonException _) {
            return Optional.empty(); // a stand-in has taken the place of a word with a fixed meaning
        }
    }
}
