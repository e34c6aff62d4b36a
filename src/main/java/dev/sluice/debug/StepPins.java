package dev.sluice.debug;

import static dev.sluice.server.jooq.Tables.PINS;

import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.flow.Action;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Flow;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Node;
import dev.sluice.flow.Restart;
import dev.sluice.flow.StepPin;
import dev.sluice.outbound.HttpResponse;
import dev.sluice.run.interpreter.PinnedValues;
import dev.sluice.server.Database;
import dev.sluice.server.SizedReads;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jooq.Condition;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Each editor's own pins on a flow's draft. They are kept beside the draft, so no version, export or real run has them. */
@Service
public class StepPins {
    static final int MAX_MB = 4;
    static final int MAX_PINS = 50;

    /** @param fromRun the run that its values first came from, with which it is erased */
    public record Listed(
            String action,
            String node,
            Map<String, JsonNode> values,
            Map<String, JsonNode> answers,
            @Nullable UUID fromRun) {
        public StepPin pin() {
            return new StepPin(values, answers);
        }
    }

    private final Database database;
    private final Drafts drafts;
    private final Catalog catalog;

    StepPins(Database database, Drafts drafts, Catalog catalog) {
        this.database = database;
        this.drafts = drafts;
        this.catalog = catalog;
    }

    /** Those of nodes that the draft has now. */
    public List<Listed> list(User caller, String flow) {
        StoredFlow stored = drafts.editable(caller, flow);
        return list(caller, stored.id(), stored.readDraft());
    }

    private List<Listed> list(User caller, UUID id, Flow draft) {
        return SizedReads.fetch(
                        database.sql(),
                        DSL.selectFrom(PINS).where(of(caller, id)).orderBy(PINS.ACTION, PINS.NODE),
                        row -> row)
                .stream()
                .filter(row -> Named.find(draft.actions(), row.getAction()).stream()
                        .flatMap(action -> Shapes.all(Node.class, action))
                        .anyMatch(node -> node.id().equals(row.getNode())
                                && node.kind().name().equals(row.getNodeType())))
                .map(row -> {
                    StepPin pin = Json.MAPPER.treeToValue(Database.json(row.getPin()), StepPin.class);
                    return new Listed(row.getAction(), row.getNode(), pin.values(), pin.answers(), row.getRunId());
                })
                .toList();
    }

    Map<String, StepPin> byKey(User caller, CatalogSnapshot.FlowVersion draft) {
        return list(caller, draft.flowId(), draft.flow()).stream()
                .collect(Collectors.toMap(pin -> Restart.key(draft.flowId(), pin.action(), pin.node()), Listed::pin));
    }

    private static Condition of(User caller, UUID flow) {
        return PINS.FLOW_ID.eq(flow).and(PINS.USER_ID.eq(caller.id()));
    }

    /** @param fromRun null keeps the one that the pin has */
    public void put(User caller, String flow, String action, String id, StepPin pin, @Nullable UUID fromRun) {
        StoredFlow stored = drafts.editable(caller, flow);
        Flow draft = stored.readDraft();
        FlowContext context =
                contextOf(catalog.snapshot(), new CatalogSnapshot.FlowVersion(stored.id(), 0, draft), action, id);
        Node node = context.node(id);
        if (pin.equals(StepPin.NONE)) throw Failure.validation("A pin needs values or answers.");
        if (!node.lanes().isEmpty())
            throw Failure.validation("%s has nodes inside it. Pin those instead.".formatted(id));
        if (Json.length(pin) > (long) MAX_MB << 20)
            throw Failure.limit("A pin can be at most %d MB. Pin fewer objects.".formatted(MAX_MB));
        pin.values().forEach((name, value) -> PinnedValues.accept(context, name, value));
        Optional.ofNullable(pin.answers().get("http")).ifPresent(HttpResponse::madeUp);
        List<Listed> others = list(caller, stored.id(), draft).stream()
                .filter(other -> !(other.action().equals(action) && other.node().equals(id)))
                .toList();
        if (others.size() >= MAX_PINS)
            throw Failure.limit("You can pin at most %d steps of one flow.".formatted(MAX_PINS));
        database.sql()
                .insertInto(PINS)
                .set(PINS.FLOW_ID, stored.id())
                .set(PINS.USER_ID, caller.id())
                .set(PINS.ACTION, action)
                .set(PINS.NODE, id)
                .set(PINS.NODE_TYPE, node.kind().name())
                .set(PINS.PIN, Database.json(pin))
                .set(PINS.RUN_ID, fromRun)
                .onDuplicateKeyUpdate()
                .set(PINS.NODE_TYPE, node.kind().name())
                .set(PINS.PIN, Database.json(pin))
                .set(PINS.RUN_ID, DSL.coalesce(DSL.excluded(PINS.RUN_ID), PINS.RUN_ID))
                .execute();
    }

    public void delete(User caller, String flow, String action, String node) {
        database.sql()
                .deleteFrom(PINS)
                .where(
                        of(caller, drafts.editable(caller, flow).id()),
                        PINS.ACTION.eq(Texts.storable(action)),
                        PINS.NODE.eq(Texts.storable(node)))
                .execute();
    }

    /** Throws {@code not_found} unless the draft has that node. */
    static FlowContext contextOf(
            CatalogSnapshot snapshot, CatalogSnapshot.FlowVersion draft, String action, String node) {
        Action found = Named.find(draft.flow().actions(), action).orElseThrow(() -> Failure.notFound("action", action));
        if (Shapes.all(Node.class, found).noneMatch(one -> one.id().equals(node))) throw Failure.notFound("node", node);
        return FlowContext.of(snapshot, draft, found).at(node);
    }
}
