package dev.sluice.run;

import static dev.sluice.server.jooq.Tables.APPROVALS;
import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.flow.approval.ApprovalDecision;
import dev.sluice.notification.Notifications;
import dev.sluice.policy.ApprovalStore;
import dev.sluice.run.waiting.RunTasks;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import java.time.Instant;
import java.util.List;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Component;

/** Withdraws a deactivated user's questions, and wakes the runs that asked, which then fail like any other of theirs. */
@Component
final class ApprovalWithdrawal implements Users.DeactivationListener {
    @Override
    public void deactivated(DSLContext transaction, User user) {
        Condition theirs = Approvals.isUnanswered().and(Approvals.isAskedFor(DSL.val(user.id())));
        // A server that is letting go of a run either sees this, or has let go by the time the task is added.
        transaction
                .selectOne()
                .from(RUNS)
                .where(RUNS.ID.in(DSL.select(APPROVALS.RUN_ID).from(APPROVALS).where(theirs)))
                .orderBy(RUNS.ID)
                .forNoKeyUpdate()
                .execute();
        List<Approvals.Waiting> withdrawn = transaction
                .update(APPROVALS)
                .set(APPROVALS.ANSWER, Database.json(ApprovalDecision.unanswered("The user was deactivated.")))
                .where(theirs)
                .returning()
                .fetch(Approvals::waiting);
        withdrawn.forEach(
                asked -> Notifications.markDealtWith(transaction, ApprovalStore.linkTo(asked.id()), asked.askedAt()));
        RunTasks.add(
                transaction,
                RUNS.ID.in(withdrawn.stream().map(Approvals.Waiting::run).toList()),
                Instant.now(),
                RunTasks.Lane.NORMAL);
        Cluster.announce(transaction, Cluster.Topic.ANSWERS);
    }
}
