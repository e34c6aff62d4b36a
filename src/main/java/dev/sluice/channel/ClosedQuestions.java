package dev.sluice.channel;

import static dev.sluice.server.jooq.Tables.CHANNEL_POSTS;

import dev.sluice.flow.approval.ApprovalDecision;
import dev.sluice.outbound.Network;
import dev.sluice.run.Approvals;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.server.jooq.tables.records.ChannelPostsRecord;
import dev.sluice.value.Failure;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.springframework.stereotype.Component;

/** Takes down the buttons of questions that are no longer waiting. */
@Component
final class ClosedQuestions {
    private final Database database;
    private final ChannelStore channels;
    private final Approvals approvals;
    private final Network network;

    ClosedQuestions(
            Database database,
            ChannelStore channels,
            Approvals approvals,
            Network network,
            PeriodicTasks periodicTasks) {
        this.database = database;
        this.channels = channels;
        this.approvals = approvals;
        this.network = network;
        periodicTasks.every(Duration.ofSeconds(1), "take down the buttons of closed questions", this::settleButtons);
    }

    /** However a question has been closed: here, in Sluice, by its time or with its run. */
    private void settleButtons() {
        if (channels.all().isEmpty() || channels.areOff()) return;
        var up = database.sql().fetch(CHANNEL_POSTS, CHANNEL_POSTS.MESSAGE.isNotNull());
        if (up.isEmpty()) return;
        Map<UUID, Optional<ApprovalDecision>> closed = approvals.closedAmong(up.intoSet(CHANNEL_POSTS.APPROVAL));
        for (ChannelPostsRecord row : up) {
            Optional<ApprovalDecision> decision = closed.getOrDefault(row.getApproval(), Optional.empty());
            Channel channel = channels.find(row.getChannel()).orElse(null);
            if (!closed.containsKey(row.getApproval()) || channel == null || row.delete() == 0) continue;
            try {
                channel.messenger(network)
                        .settle(
                                row.getMessage(),
                                decision.filter(made -> made.by() != null)
                                        .map(made -> made.approved() ? "Approved." : "Denied.")
                                        .orElse("This is no longer waiting."));
            } catch (Failure failure) {
                // The buttons stay, and a press is told that it is too late.
                channels.noteTrouble(channel, failure.getMessage());
            } catch (InterruptedException _) {
                return;
            }
        }
    }
}
