package dev.sluice.run.interpreter;

import dev.sluice.flow.ChatContext;
import dev.sluice.flow.Event;
import dev.sluice.flow.variable.DataSourceContents;
import dev.sluice.flow.variable.Delta;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Json;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/**
 * Follows one step's changes to a chat's data source. What is added to it counts as saved at once, and becomes an event
 * in the same commit, from which the conversation is stored.
 *
 * @param since when the run began. Earlier messages are the flow's to change in memory, and to persist or not
 */
record ChatMessageTracker(
        ChatContext chat, Instant since, DataSourceContents contents, Consumer<Delta> changes, Consumer<Event> events)
        implements Consumer<Delta> {
    @Override
    public void accept(Delta delta) {
        changes.accept(delta);
        if (delta instanceof Delta.Hold(List<TrackedObject> objects)) {
            List<TrackedObject> added =
                    objects.stream().filter(TrackedObject::unsaved).toList();
            JsonNode stamps = Json.object()
                    .put(
                            "conversation",
                            chat.conversation() == null
                                    ? null
                                    : chat.conversation().toString());
            added.forEach(message ->
                    events.accept(new Event.MessageAdded(message.with(stamps).object())));
            saved(added.stream().map(TrackedObject::id).toList(), stamps);
        } else if (delta instanceof Delta.Patch patch) {
            List<TrackedObject> own = patch.ids().stream()
                    .flatMap(id -> contents.find(id).stream())
                    .filter(message -> !Instant.parse(
                                    message.object().path("createdAt").stringValue())
                            .isBefore(since))
                    .toList();
            own.forEach(message ->
                    events.accept(new Event.MessageChanged(patch.on(message).object())));
            saved(own.stream().map(TrackedObject::id).toList(), Json.object());
        }
    }

    private void saved(List<String> ids, JsonNode stamps) {
        if (!ids.isEmpty()) changes.accept(new Delta.Saved(ids, stamps, List.of()));
    }
}
