package dev.sluice.nodes.agent.history;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Frame;
import dev.sluice.flow.provenance.BindingLabels;
import dev.sluice.flow.provenance.CallReading;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.provenance.Provenance;
import dev.sluice.flow.provenance.Reading;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * Keeps in each message's trace where its text came from and what the agent had read by then, so that this counts in later turns. A message
 * without that is private outside text.
 */
record HistoryProvenance(History history, @Nullable String traceProperty, Frame frame) {
    static final String KEY = "provenance";

    /**
     * This is a stored format.
     *
     * @param read all that the agent had read, as a later turn may be given only the latest messages
     */
    record Mark(Reading content, Label read) {
        Mark {
            requireNonNull(content);
            requireNonNull(read);
        }
    }

    /** Whoever else can write a message could give it any mark. */
    private boolean hasOwnMarks() {
        var labels = new BindingLabels(frame);
        return Stream.concat(Stream.of(history.contentProperty().name()), Stream.ofNullable(traceProperty))
                .allMatch(property -> labels.isAsStored(history.messages().name(), property));
    }

    /** @param messages the earliest first, with the traces that the model gets */
    void readInto(Provenance provenance, List<HistoryReader.Stored> messages) {
        if (messages.isEmpty()) return;
        boolean isBelieved = hasOwnMarks();
        boolean isKeptByCaller = frame.chat(history.messages().name())
                .filter(chat -> chat.conversation() == null)
                .isPresent();
        for (HistoryReader.Stored message : messages) {
            boolean isOfCaller = isBelieved && isKeptByCaller && message.role().equals("user");
            Reading unmarked = Reading.of(
                    isOfCaller
                            ? new BindingLabels(frame)
                                    .ofMessagesIn(history.messages().name())
                            : Label.PRIVATE);
            Mark mark = stored(message.trace(), Mark.class, isBelieved).orElse(new Mark(unmarked, Label.NEUTRAL));
            provenance.note(mark.read());
            readCalls(message.trace().path("before"), provenance, isBelieved);
            message.trace()
                    .path("aside")
                    .stringValueOpt()
                    .ifPresent(aside -> provenance.add("what a worker found", Label.NEUTRAL, aside));
            // What the agent said is never where a value came from, unless nothing else is known.
            if (message.role().equals("user") || mark.content().label().isOutside())
                provenance.add("an earlier message", mark.content(), Json.of(message.content()));
            readCalls(message.trace().path("after"), provenance, isBelieved);
        }
    }

    private static void readCalls(JsonNode rounds, Provenance provenance, boolean isBelieved) {
        for (JsonNode round : rounds)
            provenance.add(
                    round.valueStream().map(call -> call(call, isBelieved)).toList(), true);
    }

    private static Provenance.Call call(JsonNode traced, boolean isBelieved) {
        String text = traced.path("result").stringValue("");
        CallReading reading = stored(traced, CallReading.class, isBelieved)
                .orElse(new CallReading(Reading.of(Label.PRIVATE), false, false, List.of()));
        // The end of a result that was cut off may be part of an address.
        JsonNode output = Json.tryParse(text).orElse(reading.result().label().isVouched() ? Json.NULL : Json.of(text));
        return new Provenance.Call(traced.path("name").stringValue(""), traced.path("input"), output, reading);
    }

    /** Anyone who can edit the class may have damaged it. */
    private static <T> Optional<T> stored(JsonNode holder, Class<T> type, boolean isBelieved) {
        if (!isBelieved || !holder.path(KEY).isObject()) return Optional.empty();
        try {
            return Optional.of(Json.MAPPER.treeToValue(holder.get(KEY), type));
        } catch (JacksonException _) {
            return Optional.empty();
        }
    }
}
