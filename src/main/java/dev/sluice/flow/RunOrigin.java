package dev.sluice.flow;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.access.Guest;
import dev.sluice.access.TimeZones;
import dev.sluice.flow.approval.RunPolicy;
import dev.sluice.flow.team.Assignment;
import dev.sluice.flow.trigger.MailOrigin;
import dev.sluice.value.Failure;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What led to a run.
 *
 * @param trigger in words, such as {@code POST /hooks/support}
 * @param names what its trigger puts in scope, such as {@code $request}
 * @param depth how many runs, each started by the one before, led to this one
 * @param automatic set where it differs from what its automation says: for one that a person asked for, or that an automatic run started
 * @param guest whom the run's account stands in for
 * @param retries set where nobody waits for the run, so that a step that fails on a passing fault is made again
 * @param refusal why it can't run, where there is no caller to tell. The run then fails with this
 * @param chat set if it answers a message
 * @param isPrivate whether it is, or comes of, a user's own chat
 * @param restart set if it goes on from what another run had finished
 * @param assignment set if an agent started it
 * @param locks for a worker that its parent waits for, the locks of {@code oneAtATime} that are held around that wait
 * @param timeZone where its days begin. Null until the run has begun, and in 0.1.0's runs
 * @param format that of the release which began the run
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RunOrigin(
        String trigger,
        Map<String, JsonNode> names,
        @Nullable UUID parent,
        int depth,
        @Nullable UUID automation,
        @Nullable Boolean automatic,
        @Nullable Guest guest,
        @Nullable Integer retries,
        Failure.@Nullable Info refusal,
        @Nullable ChatContext chat,
        boolean isPrivate,
        @JsonProperty("terms") RunPolicy policy,
        @Nullable Rehearsal rehearsal,
        @Nullable Restart restart,
        @Nullable Assignment assignment,
        @Nullable List<UUID> locks,
        @Nullable String timeZone,
        RunFormat format) {
    public static final int MAX_DEPTH = 5;

    public RunOrigin {
        format = requireNonNullElse(format, RunFormat.V1);
        // A run that is too large to resume is read without them, only to end it.
        names = requireNonNullElse(names, Map.of());
    }

    private RunOrigin with(Consumer<RunOriginBuilder> change) {
        var it = new RunOriginBuilder();
        it.trigger = trigger;
        it.names = names;
        it.parent = parent;
        it.depth = depth;
        it.automation = automation;
        it.automatic = automatic;
        it.guest = guest;
        it.retries = retries;
        it.refusal = refusal;
        it.chat = chat;
        it.isPrivate = isPrivate;
        it.policy = policy;
        it.rehearsal = rehearsal;
        it.restart = restart;
        it.assignment = assignment;
        it.locks = locks;
        it.timeZone = timeZone;
        it.format = format;
        change.accept(it);
        return it.origin();
    }

    public static RunOrigin of(String trigger) {
        return new RunOriginBuilder().origin().with(it -> it.trigger = trigger);
    }

    public RunOrigin through(UUID id, Map<String, JsonNode> inScope) {
        return naming(inScope).with(it -> it.automation = id);
    }

    public RunOrigin onBehalfOf(@Nullable Guest other) {
        return with(it -> it.guest = other);
    }

    public RunOrigin unattended(int withRetries) {
        return with(it -> it.retries = withRetries);
    }

    public RunOrigin refused(Failure why) {
        return with(it -> it.refusal = why.info());
    }

    /** Past the deepest that runs may go, it is refused. */
    public RunOrigin startedBy(UUID run, int itsDepth) {
        RunOrigin child = with(it -> {
            it.parent = run;
            it.depth = itsDepth + 1;
        });
        return itsDepth < MAX_DEPTH
                ? child
                : child.refused(Failure.limit("Runs can start runs at most %d deep.".formatted(MAX_DEPTH)));
    }

    /** A guest's chat is the business of the flow's editors, and a user's is their own. */
    public RunOrigin inChat(ChatContext part) {
        return with(it -> {
            it.chat = part;
            it.depth = part.aside() == null ? 0 : part.aside().depth();
            it.isPrivate = guest == null;
        });
    }

    public RunOrigin inside(List<UUID> held) {
        return with(it -> it.locks = held.isEmpty() ? null : held);
    }

    public RunOrigin in(ZoneId zone) {
        return with(it -> it.timeZone = zone.getId());
    }

    public ZoneId zone() {
        return timeZone == null ? TimeZones.UTC : ZoneId.of(timeZone);
    }

    public RunOrigin under(RunPolicy others) {
        return with(it -> it.policy = others);
    }

    public RunOrigin as(@Nullable Rehearsal other) {
        return with(it -> it.rehearsal = other);
    }

    public RunOrigin from(@Nullable Restart other) {
        return with(it -> it.restart = other);
    }

    /** That of the run which continues this failed one. It is no run of its trigger, which may have been turned off since. */
    public RunOrigin continued(String words, UUID run) {
        return with(it -> {
            it.trigger = words;
            it.parent = run;
            it.automation = null;
            it.automatic = null;
            it.locks = null;
        });
    }

    public RunOrigin in(RunFormat other) {
        return with(it -> it.format = other);
    }

    public RunOrigin naming(Map<String, JsonNode> inScope) {
        return with(it -> it.names = inScope);
    }

    /** That of a rehearsal of the same call. It has some of that run's content, and as its child is erased with it. */
    public RunOrigin again(String words, UUID run, Rehearsal other) {
        return following(words).with(it -> {
            it.names = names;
            it.parent = run;
            it.chat = chat;
            it.rehearsal = other;
            it.assignment = assignment;
        });
    }

    /** That of a run which this one starts by itself, as the same caller. */
    public RunOrigin child(String words, UUID run, RunPolicy handedOn, @Nullable Assignment its) {
        // A copy of an agent has that agent's settings, which may name what the trigger gave.
        Map<String, JsonNode> inScope = its != null && its.node() != null
                ? names
                : Optional.ofNullable(names.get(MailOrigin.NAME))
                        .map(mail -> Map.of(MailOrigin.NAME, mail))
                        .orElse(Map.of());
        return following(words)
                .naming(inScope)
                .under(handedOn)
                .with(it -> {
                    it.assignment = its;
                    if (isAutomatic()) it.automatic = true;
                })
                .startedBy(run, depth);
    }

    /** What every run takes over from the one that it comes from. */
    private RunOrigin following(String words) {
        return of(words)
                .onBehalfOf(guest)
                .under(policy)
                .as(rehearsal)
                .in(zone())
                .with(it -> it.isPrivate = isPrivate);
    }

    /** For a fork or a restart, the run whose ids it goes on with. */
    public Optional<UUID> seed() {
        return Optional.ofNullable(restart != null ? restart.seed() : rehearsal == null ? null : rehearsal.seed());
    }

    /** What keeps a rehearsal from standing for a real run, if anything does. */
    public Optional<String> whyNotWholeCall() {
        if (rehearsal != null && rehearsal.hasPins()) return Optional.of("was run with pins");
        return Optional.of("ended after one step").filter(_ -> restart != null && restart.endsAtStep());
    }

    /** Set if it is a worker's run. */
    public Assignment.@Nullable Work work() {
        return assignment == null ? null : assignment.work();
    }

    public RunMode mode() {
        if (rehearsal != null) return rehearsal;
        return chat != null && chat.incognito() ? new RunMode.Ephemeral() : new RunMode.Durable();
    }

    /** The conversation that the run adds to. A rehearsal adds to none. */
    public @Nullable UUID liveConversation() {
        return rehearsal == null ? conversation() : null;
    }

    public @Nullable UUID conversation() {
        return chat == null ? null : chat.conversation();
    }

    public boolean hasNoCaller() {
        return retries != null;
    }

    /** For an automation's run that a person has asked for. */
    public RunOrigin byHand() {
        return with(it -> it.automatic = false);
    }

    /** Whether a trigger has started it, or the run that started it, with nobody asking. */
    public boolean isAutomatic() {
        return automatic != null ? automatic : automation != null && hasNoCaller();
    }
}
