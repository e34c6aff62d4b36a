package dev.sluice.flow.check;

import dev.sluice.access.UsableResources;
import dev.sluice.access.User;
import dev.sluice.flow.Action;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Flow;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Node;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import dev.sluice.value.Problem;
import dev.sluice.value.Problems;
import dev.sluice.value.shape.Places;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.ShapeWriter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** A flow's document, read and checked. Places are relative to the flow. It may have problems and still be shown. */
public final class CheckedFlow {
    /** One revision can lead to the next: a renamed class, then its renamed properties, then a tool's selection. */
    private static final int MAX_PASSES = 5;

    private final JsonNode document;
    private final Flow flow;
    private final CheckResults findings;
    private final CatalogSnapshot snapshot;

    private CheckedFlow(JsonNode document, CatalogSnapshot snapshot, SchemaChanges renames, Optional<Flow> earlier) {
        this.document = document;
        this.snapshot = snapshot;
        var reader = new ShapeReader();
        flow = reader.read(Flow.class, document);
        findings = new CheckResults(
                reader,
                renames,
                earlier,
                new Problems(),
                new Problems(),
                new Problems(),
                new LinkedHashMap<>(),
                new HashMap<>());
        var version = new CatalogSnapshot.FlowVersion(new UUID(0, 0), 0, flow);
        for (Action action : flow.actions())
            new Check(findings, FlowContext.of(snapshot, version, action), null, List.of()).walk(action);
        flow.actions().stream()
                .findFirst()
                .ifPresent(first ->
                        flow.check(new Check(findings, FlowContext.of(snapshot, version, first), null, List.of())));
    }

    public static CheckedFlow of(
            JsonNode document, CatalogSnapshot snapshot, SchemaChanges renames, Optional<Flow> earlier) {
        var checked = new CheckedFlow(document, snapshot, renames, earlier);
        for (int pass = 1; pass < MAX_PASSES && !checked.findings.revisions().isEmpty(); pass++) {
            JsonNode revised = checked.document.deepCopy();
            checked.findings.revisions().forEach((place, value) -> JsonEdits.put(revised, place, value));
            checked = new CheckedFlow(revised, snapshot, renames, earlier);
        }
        return checked;
    }

    /**
     * Adds a problem for each class, secret, service account, MCP server and flow that this user may not build on, and gives those.
     *
     * @param editsFlow by a flow's id
     */
    public List<Problem> refusalsFor(User author, UsableResources usable, Predicate<UUID> editsFlow) {
        return new AuthorPermissions(author, usable, snapshot, editsFlow, findings).refusals(flow);
    }

    /** As it was given, with the revisions made. */
    public JsonNode document() {
        return document;
    }

    public Flow flow() {
        return flow;
    }

    /** The normalised form in which it is published. A flow with problems has blanks that this would make permanent. */
    public JsonNode canonical() {
        return ShapeWriter.write(flow).asObject().without("renamedFrom");
    }

    /** All that keeps it from being published. */
    public List<Problem> problems() {
        var all = new Problems();
        errors().forEach(all::add);
        mistakes().forEach(all::add);
        return all.list();
    }

    /** The problems that keep it from running at all. */
    public List<Problem> errors() {
        return findings.problems().list();
    }

    /** The problems that make one part fail, or give a wrong result, if a run gets there. A published flow that has some is still served. */
    public List<Problem> mistakes() {
        return findings.mistakes().list().stream()
                .filter(mistake -> Json.outwards(mistake.path())
                        .flatMap(place -> partAt(place, Node.class).stream())
                        .noneMatch(Node::disabled))
                .toList();
    }

    /** Where it may read a property that the change renames or removes, from a value that only a run can tell. */
    public List<Problem> uncertainReads() {
        return findings.uncertain().list();
    }

    public List<Problem> warnings() {
        return findings.warnings().list();
    }

    public Places places() {
        return new Places(Flow.class, document);
    }

    public String placeOf(Object part) {
        return findings.placeOf(part);
    }

    public <T> Optional<T> partAt(String place, Class<T> type) {
        return findings.reader().partAt(place, type);
    }

    /** What can be named at a place, if it is inside an action. */
    public Optional<Check> at(String place) {
        if (place.isEmpty()) return Optional.empty();
        return Optional.ofNullable(findings.checks().get(place)).or(() -> at(Json.parent(place)));
    }
}
