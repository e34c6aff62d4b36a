package dev.sluice.flow.provenance;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Scope;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.setting.Params;
import dev.sluice.flow.setting.PropertyValues;
import dev.sluice.flow.variable.Locals;
import dev.sluice.script.Env;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Shapes;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * All that one agent has read, and where it came from. It is kept apart from the model's messages, so a summary changes nothing in it. After
 * a crash it is built up again from what the verbs return.
 */
public final class Provenance {
    private static final int MAX_HANDED_ON = 1_000;
    private static final int MAX_OFFERED = 10;

    /** @param output its result, or its error */
    public record Call(String function, JsonNode input, JsonNode output, CallReading reading) {}

    private final Frame frame;
    private final VouchedText vouched = new VouchedText();
    private final OutsideText outside = new OutsideText();
    private final Set<String> approved = new LinkedHashSet<>();
    private Label read = Label.NEUTRAL;
    private List<ListedTool> tools = List.of();
    private boolean hasNames;

    /** @param frame the agent's */
    public Provenance(Frame frame) {
        this.frame = frame;
        CallerProvenance caller = frame.callerProvenance();
        note(caller.read());
        vouched.add(caller.vouched(), VouchedText.Shown.NO);
        caller.approved().forEach(value -> approved.add(Links.folded(value)));
        outside.addLinks(caller.links());
    }

    /** Whether any of it is outside text, and whether any is private. */
    public synchronized Label read() {
        return read;
    }

    /** Notes text that was read and is no longer at hand. */
    public synchronized void note(Label label) {
        read = read.and(label);
    }

    /** @param source in words, such as "the task" */
    public synchronized void add(String source, Reading reading, JsonNode content) {
        note(reading.label());
        if (reading.label().isVouched()) vouched.add(content, VouchedText.Shown.YES);
        else outside.add(source, content, reading);
        vouched.add(reading.vouched(), VouchedText.Shown.YES);
    }

    public void add(String source, Label label, String text) {
        add(source, Reading.of(label), Json.of(text));
    }

    /** @param isEarlier the reply is from an earlier turn, so some of what its calls showed may be hidden now */
    public synchronized void add(List<Call> ofOneReply, boolean isEarlier) {
        VouchedText.Shown shown = isEarlier ? VouchedText.Shown.NO : VouchedText.Shown.YES;
        // These ran side by side, so any of them may have read what another stored.
        for (Call call : ofOneReply) if (call.reading().wrote()) vouched.addWritten(call.input());
        for (Call call : ofOneReply) {
            Reading result = call.reading().result();
            note(result.label());
            if (result.label().isVouched()) vouched.addResult(call.output(), call.input(), shown);
            if (result.label().isOutside()) outside.add("the result of " + call.function(), call.output(), result);
            vouched.add(result.vouched(), shown);
            if (call.reading().isPage()) outside.addPage(call.output(), call.input());
            call.reading().approved().forEach(value -> approved.add(Links.folded(value)));
        }
    }

    /** What the builder has pinned in these tools vouches too, though the model is not told it. */
    public synchronized void addPinned(List<ListedTool> all) {
        tools = all;
    }

    synchronized boolean vouchesFor(String value, boolean isPage, Scope scope) {
        addNames(scope);
        return approved.contains(Links.folded(value))
                || scope.approvedValues().contains(value)
                || vouched.has(value)
                || (isPage && outside.hasLink(value));
    }

    /** The caller, the caller's params, constants and pinned values vouch whether or not a prompt has them. They are read on first need. */
    private void addNames(Scope scope) {
        if (hasNames) return;
        hasNames = true;
        Stream.concat(
                        Shapes.all(Params.class, tools).map(Params::json),
                        Shapes.all(PropertyValues.class, tools).map(PropertyValues::json))
                .map(pinned -> Scalars.in(pinned.template())
                        .filter(text -> !Binding.isBound(Json.of(text)))
                        .toList())
                .forEach(typed -> vouched.add(typed, VouchedText.Shown.NO));
        var labels = new BindingLabels(frame);
        Locals locals = frame.context().locals();
        Stream.of(
                        List.of("$user", Env.NAME),
                        Named.names(locals.all(Locals::params)),
                        Named.names(locals.all(Locals::variables)),
                        locals.all(Locals::given))
                .flatMap(List::stream)
                .filter(name -> labels.of(name).isVouched())
                .forEach(name -> vouched.add(requireNonNullElse(scope.get(name), Json.NULL), VouchedText.Shown.NO));
    }

    synchronized UnvouchedValue locate(String argument, String value) {
        return outside.locate(argument, value);
    }

    /** Some vouched values of the same sort as that one, which the model has seen. */
    public synchronized List<String> alternativesTo(String value) {
        if (!Links.isEmail(value) && !Links.isLink(value)) return List.of();
        return vouched.addresses(Set.of(VouchedText.Shown.YES))
                .filter(other -> Links.isEmail(other) == Links.isEmail(value))
                .limit(MAX_OFFERED)
                .toList();
    }

    /**
     * What an action that this agent calls is told. Nothing if it has no agent.
     *
     * @param written the params that the model has given
     * @param pinned the template of those that the builder has
     */
    public @Nullable CallerProvenance forCall(FlowContext called, JsonNode written, JsonNode pinned, Scope scope) {
        if (!ActionAnalysis.of(called).hasAgents()) return null;
        boolean isInSameFlow =
                called.version().flowId().equals(frame.context().version().flowId());
        return new BindingLabels(frame).forCall(called, pinned, written, handOn(written, isInSameFlow, scope), scope);
    }

    /**
     * For a sub-agent. It gets what is vouched for in its task, and in the same flow also the vouched addresses. All the rest stays here, as
     * another flow's editors can read its log.
     *
     * @param task all that this agent's model has written for it
     */
    public synchronized CallerProvenance handOn(JsonNode task, boolean isInSameFlow, Scope scope) {
        addNames(scope);
        String text = Scalars.withKeys(task).collect(joining("\n"));
        String folded = Words.fold(text);
        Stream<String> addresses = isInSameFlow
                ? vouched.addresses(Set.of(VouchedText.Shown.values())).limit(MAX_HANDED_ON)
                : Stream.empty();
        return new CallerProvenance(
                Map.of(),
                read,
                Stream.concat(vouched.partsOf(task).stream(), addresses)
                        .distinct()
                        .toList(),
                Stream.concat(approved.stream(), scope.approvedValues().stream().map(Links::folded))
                        .filter(value -> isInSameFlow || folded.contains(Words.fold(value)))
                        .distinct()
                        .limit(MAX_HANDED_ON)
                        .toList(),
                Links.in(text).stream().filter(outside::hasLink).distinct().toList());
    }
}
