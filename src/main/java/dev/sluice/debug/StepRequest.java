package dev.sluice.debug;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Exchange;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One thing that a step asked of the outside or of the data.
 *
 * @param kind such as {@code http}, {@code email} or {@code query}
 * @param answer null where it is among the step's changes, or there was none
 * @param sends it changes something outside, so that a rehearsal holds it back
 * @param heldBack it was not sent, as the run is a rehearsal
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record StepRequest(
        String kind,
        JsonNode request,
        @Nullable JsonNode answer,
        @Nullable String error,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean sends,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean heldBack) {

    /** A model's requests have events of their own, and the other reserved kinds are Sluice asking itself. */
    static Stream<StepRequest> in(Entry entry, boolean isRehearsal, int characters) {
        return entry.exchanges().stream()
                .filter(sent -> !Exchange.isReserved(sent.gate())
                        || Set.of(Exchange.QUERY, Exchange.RUN).contains(sent.gate()))
                .filter(sent -> !sent.request().isNull())
                .map(sent -> {
                    boolean isOutcome = sent.answer() == null && sent.error() == null;
                    Failure.Info error = isOutcome ? entry.error() : sent.error();
                    JsonNode answer = sent.gate().equals(Exchange.QUERY)
                            ? null
                            : !isOutcome ? sent.answer() : error != null ? error.details() : entry.result();
                    boolean sends = sent.changesOutside() && !sent.gate().equals(Exchange.RUN);
                    return new StepRequest(
                            sent.gate(),
                            ShownValues.cut(readable(sent.request()), characters),
                            answer == null
                                    ? null
                                    : ShownValues.cut(
                                            sent.gate().equals("http")
                                                    ? Json.copy(answer).retain("status", "headers", "body")
                                                    : answer,
                                            characters),
                            error == null ? null : error.message(),
                            sends,
                            sends && isRehearsal);
                });
    }

    /** The journal has a body as the text that was sent. */
    private static JsonNode readable(JsonNode request) {
        return Json.tryParse(request.path("body").stringValue(""))
                .filter(JsonNode::isContainer)
                .<JsonNode>map(body -> Json.copy(request).set("body", body))
                .orElse(request);
    }
}
