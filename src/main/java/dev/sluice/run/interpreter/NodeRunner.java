package dev.sluice.run.interpreter;

import dev.sluice.flow.Event;
import dev.sluice.flow.Jump;
import dev.sluice.flow.Node;
import dev.sluice.value.Failure;

/** Runs a node between the two events that say that it started, and how it ended. */
final class NodeRunner {
    private NodeRunner() {}

    static void run(Node node, RunFrame frame) {
        RunContext run = frame.run();
        String action = frame.context().action().name();
        frame.step("node.started", Event.NodeStarted.class, _ -> {
            run.checkpoint(frame.position());
            return new Event.NodeStarted(
                    node.kind().name(),
                    node.title(),
                    action,
                    run.writer().otherFlow(frame.position()) == null
                            ? null
                            : frame.context().flow().name());
        });
        String remark;
        try {
            remark = node.type().run(frame);
        } catch (RuntimeException e) {
            RuntimeException thrown = run.writer().explained(e);
            if (thrown instanceof Failure failure) thrown = failure.in(node.id());
            frame.log(
                    "node.finished",
                    switch (thrown) {
                        case Failure failure -> new Event.NodeFinished(action, "failed", "", failure.info());
                        case Jump _ -> new Event.NodeFinished(action, "succeeded", "", null);
                        default -> new Event.NodeFinished(action, "stopped", "", null);
                    });
            throw thrown;
        }
        frame.log("node.finished", new Event.NodeFinished(action, "succeeded", remark, null));
    }
}
