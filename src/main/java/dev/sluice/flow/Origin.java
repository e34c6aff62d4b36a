package dev.sluice.flow;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.access.Guest;
import dev.sluice.flow.guard.Terms;
import dev.sluice.value.Failure;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What led to a run.
 *
 * @param trigger in words, such as {@code POST /hooks/support}
 * @param names what its trigger puts in scope, such as {@code $request}
 * @param depth how many runs, each started by the one before, led to this one
 * @param guest whom the run's account stands in for
 * @param retries set where nobody waits for the run, so that a step that fails on a passing fault is made again
 * @param refusal why it can't run, where there is no caller to tell. The run then fails with this
 * @param chat set if it answers a message
 * @param isPrivate whether it is, or comes of, a user's own chat
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Origin(
        String trigger,
        Map<String, JsonNode> names,
        @Nullable UUID parent,
        int depth,
        @Nullable UUID automation,
        @Nullable Guest guest,
        @Nullable Integer retries,
        Failure.@Nullable Info refusal,
        @Nullable Chatting chat,
        boolean isPrivate,
        Terms terms,
        @Nullable Rehearsal rehearsal) {
    private static final int MAX_DEPTH = 5;

    public static Origin of(String trigger) {
        return new Origin(trigger, Map.of(), null, 0, null, null, null, null, null, false, Terms.NONE, null);
    }

    public Origin through(UUID id, Map<String, JsonNode> inScope) {
        return new Origin(
                trigger, inScope, parent, depth, id, guest, retries, refusal, chat, isPrivate, terms, rehearsal);
    }

    public Origin onBehalfOf(@Nullable Guest other) {
        return new Origin(
                trigger, names, parent, depth, automation, other, retries, refusal, chat, isPrivate, terms, rehearsal);
    }

    public Origin unattended(int withRetries) {
        return new Origin(
                trigger,
                names,
                parent,
                depth,
                automation,
                guest,
                withRetries,
                refusal,
                chat,
                isPrivate,
                terms,
                rehearsal);
    }

    public Origin refused(Failure why) {
        return new Origin(
                trigger,
                names,
                parent,
                depth,
                automation,
                guest,
                retries,
                why.info(),
                chat,
                isPrivate,
                terms,
                rehearsal);
    }

    /** Past the deepest that runs may go, it is refused. */
    public Origin startedBy(UUID run, int itsDepth) {
        var child = new Origin(
                trigger,
                names,
                run,
                itsDepth + 1,
                automation,
                guest,
                retries,
                refusal,
                chat,
                isPrivate,
                terms,
                rehearsal);
        return itsDepth < MAX_DEPTH
                ? child
                : child.refused(Failure.limit("Runs can start runs at most %d deep.".formatted(MAX_DEPTH)));
    }

    /** A guest's chat is the business of the flow's editors, and a user's is their own. */
    public Origin inChat(Chatting part) {
        return new Origin(
                trigger,
                names,
                parent,
                depth,
                automation,
                guest,
                retries,
                refusal,
                part,
                guest == null,
                terms,
                rehearsal);
    }

    public Origin under(Terms others) {
        return new Origin(
                trigger, names, parent, depth, automation, guest, retries, refusal, chat, isPrivate, others, rehearsal);
    }

    public Origin as(@Nullable Rehearsal other) {
        return new Origin(
                trigger, names, parent, depth, automation, guest, retries, refusal, chat, isPrivate, terms, other);
    }

    public Origin naming(Map<String, JsonNode> inScope) {
        return new Origin(
                trigger,
                inScope,
                parent,
                depth,
                automation,
                guest,
                retries,
                refusal,
                chat,
                isPrivate,
                terms,
                rehearsal);
    }

    /** That of a rehearsal of the same call. It has some of that run's content, and as its child is erased with it. */
    public Origin again(String words, UUID run, Rehearsal other) {
        return new Origin(words, names, run, 0, null, guest, null, null, chat, isPrivate, terms, other);
    }

    /** That of a run which this one starts by itself, as the same caller. */
    public Origin child(String words, UUID run, List<UUID> flows) {
        return new Origin(
                        words,
                        Map.of(),
                        null,
                        0,
                        null,
                        guest,
                        null,
                        null,
                        null,
                        isPrivate,
                        terms.handedOn(flows),
                        rehearsal)
                .startedBy(run, depth);
    }

    @JsonIgnore
    public boolean isIncognito() {
        return chat != null && chat.incognito();
    }

    public @Nullable UUID conversation() {
        return chat == null ? null : chat.conversation();
    }

    public boolean hasNoCaller() {
        return retries != null;
    }
}
