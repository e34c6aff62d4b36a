package dev.sluice.run.interpreter;

import dev.sluice.connect.Connections;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.approval.GeneralRule.RuleInForce;
import dev.sluice.policy.Rules;
import dev.sluice.run.journal.Exchange;
import dev.sluice.value.Json;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What a step looks up of the server's settings. The answers are recorded, so a replay gets the same ones. */
record RecordedSettings(EffectExecutor executor) {
    List<RuleInForce> rulesOn(List<String> names) {
        return executor.lookUp(
                        "rules",
                        Json.array(),
                        live -> ShapeWriter.write(live.service(Rules.class).on(names, live.flows())))
                .valueStream()
                .map(rule -> Shapes.read(RuleInForce.class, rule))
                .toList();
    }

    String baseUrl(String connection) {
        // A replay that comes to a request which was never made has no recorded address for it.
        return executor.lookUp(
                        Exchange.BASE_URL,
                        Json.of("https://unknown.invalid"),
                        live -> Json.of(live.service(Connections.class).baseUrl(connection)))
                .stringValue();
    }

    /** A replay's context has values for a step that read none when it was recorded. */
    JsonNode env(FlowContext context) {
        ObjectNode own = context.env();
        return own.isEmpty()
                ? own
                : Json.copy(own)
                        .setAll(executor.lookUp(Exchange.ENV, Json.object(), _ -> own)
                                .asObject());
    }

    /** Why the server won't do something, if it won't. */
    Optional<String> refusal(String gate, Function<LiveStep, Optional<String>> reason) {
        return executor.lookUp(
                        gate, Json.NULL, live -> Json.of(reason.apply(live).orElse(null)))
                .stringValueOpt();
    }
}
