package dev.sluice.testing;

import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;
import tools.jackson.databind.JsonNode;

/** Finds and answers the approvals that a run is waiting for. */
public final class Waits {
    private Waits() {}

    /** Waits until exactly that many of the run's approvals are waiting for that caller. */
    public static List<JsonNode> forApprovals(Client approver, JsonNode run, int count) {
        return Awaitility.await()
                .atMost(Duration.ofSeconds(30))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .until(() -> waiting(approver, run), found -> found.size() == count);
    }

    /** @param run a run, or a document that names one as its run */
    public static List<JsonNode> waiting(Client approver, JsonNode run) {
        return approver.items("approvals")
                .valueStream()
                .filter(one -> one.path("run").equals(run.has("run") ? run.get("run") : run.get("id")))
                .toList();
    }

    public static Client.Answer answer(Client approver, JsonNode approval, String answer) {
        return approver.post("approvals/" + approval.path("id").stringValue(), answer);
    }

    /** Waits for the run's only approval, and approves it. */
    public static JsonNode approve(Client approver, JsonNode run) {
        JsonNode asked = forApprovals(approver, run, 1).getFirst();
        answer(approver, asked, "{approve: true}").ok();
        return asked;
    }
}
