package dev.sluice.policy;

import static dev.sluice.server.jooq.Tables.FLOWS;

import dev.sluice.access.Audit;
import dev.sluice.access.Users;
import dev.sluice.flow.Flow;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Node;
import dev.sluice.notification.Notifications;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.FlowsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.Shapes;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.UUID;
import org.jooq.DSLContext;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Puts the instructions that an agent proposes for itself into its flow's draft, where they wait for an editor to publish them. */
@Service
public class InstructionProposals {
    private static final String PROPOSED = "The agent itself proposed this system prompt, in the run ";

    private final Notifications notifications;

    InstructionProposals(Notifications notifications) {
        this.notifications = notifications;
    }

    /** Throws unless the draft still has the {@code present} instructions, so that nobody's work is overwritten and proposals can't pile up. */
    public void propose(
            DSLContext transaction,
            FlowContext of,
            String node,
            UUID run,
            String present,
            String proposed,
            String reason) {
        FlowsRecord row = transaction
                .selectFrom(FLOWS)
                .where(FLOWS.ID.eq(of.version().flowId()))
                .forNoKeyUpdate()
                .fetchOptional()
                .orElseThrow(() -> Failure.conflict("Your flow has been deleted."));
        JsonNode draft = Database.json(row.getDraft());
        var reader = new ShapeReader();
        String place = Named.find(
                        reader.read(Flow.class, draft).actions(), of.action().name())
                .stream()
                .flatMap(action -> Shapes.all(Node.class, action.nodes()))
                .filter(found -> found.id().equals(node)
                        && found.kind().equals(of.node(node).kind()))
                .map(found -> reader.placeOf(found))
                .filter(at -> draft.at(at + "/system").stringValue("").equals(present))
                .findFirst()
                .orElseThrow(() -> Failure.conflict(
                        "Another change to your instructions is waiting for a person. Trying again won't help."));
        JsonEdits.put(draft, place + "/system", Json.of(proposed));
        // The reason goes in the node's note, so that it is shown wherever the change is listed.
        String note = draft.at(place + "/note").stringValue("").replaceFirst("(?s)\\s*" + PROPOSED + ".*", "");
        JsonEdits.put(
                draft,
                place + "/note",
                Json.of("%s\n\n%s%s: %s"
                        .formatted(note, PROPOSED, run, Texts.storable(reason))
                        .strip()));
        row.setDraft(Database.json(draft));
        row.setRevision(row.getRevision() + 1);
        row.setUpdatedAt(OffsetDateTime.now(ZoneOffset.UTC));
        row.store();
        Audit.add(
                transaction,
                "an agent",
                Audit.Action.INSTRUCTIONS_PROPOSED,
                row.getName(),
                of.action().name() + " / " + node);
        // Without the agent's reason: that can quote a chat, and this goes out by mail.
        notifications.add(
                transaction,
                Users.ownersOrAdmins(transaction, row.getOwners()),
                "An agent proposes new instructions: " + row.getName(),
                "The draft has a change to the system prompt of %s, which its agent made. Publish it, or restore the live version as the draft."
                        .formatted(of.node(node).title()),
                "flows/%s?show=versions".formatted(row.getName()));
    }
}
