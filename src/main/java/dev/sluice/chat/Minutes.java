package dev.sluice.chat;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Chatting;
import dev.sluice.flow.Event;
import dev.sluice.run.engine.Secretary;
import dev.sluice.run.journal.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jooq.DSLContext;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Writes what a run says and does into its conversation, in the run's own commits. */
@Component
final class Minutes implements Secretary {
    private final Stores stores;

    Minutes(Stores stores) {
        this.stores = stores;
    }

    @Override
    public void record(DSLContext transaction, Chatting chat, Run run, List<Event> events) {
        if (events.stream().noneMatch(Minutes::matters)) return;
        Store store = stores.of(chat.incognito());
        store.change(transaction, requireNonNull(chat.conversation()), conversation -> {
                    Progress progress = conversation.progress();
                    for (Event event : events) {
                        switch (event) {
                            case Event.MessageAdded(JsonNode message) -> {
                                store.put(transaction, conversation, message);
                                if (message.path("role").stringValue("").equalsIgnoreCase("user"))
                                    progress = progress.opened();
                            }
                            case Event.MessageChanged(JsonNode message) ->
                                store.put(transaction, conversation, message);
                            case Event.ContextUse used -> progress = progress.using(used);
                            case Event.Suggested(List<String> followUps) -> progress = progress.suggesting(followUps);
                            case Event.RunFinished _ -> {
                                store.noteUsage(transaction, conversation, run);
                                progress = progress.ended(Ending.of(run, conversation.guest() != null));
                            }
                            default -> {}
                        }
                    }
                    return conversation.with(progress);
                })
                .filter(after -> after.progress().awaitsARun())
                .ifPresent(_ -> store.wake(transaction));
    }

    private static boolean matters(Event event) {
        return event instanceof Event.MessageAdded
                || event instanceof Event.MessageChanged
                || event instanceof Event.ContextUse
                || event instanceof Event.Suggested
                || event instanceof Event.RunFinished;
    }

    @Override
    public List<Chatting.Sent> takeQueued(DSLContext transaction, Chatting chat) {
        List<Chatting.Sent> taken = new ArrayList<>();
        var _ = stores.of(chat.incognito()).change(transaction, requireNonNull(chat.conversation()), conversation -> {
            taken.addAll(conversation.progress().queue());
            return conversation.with(conversation.progress().queueing(List.of()));
        });
        return taken;
    }

    @Override
    public Map<UUID, byte[]> files(Chatting chat) {
        return stores.incognito().files(requireNonNull(chat.conversation()));
    }
}
