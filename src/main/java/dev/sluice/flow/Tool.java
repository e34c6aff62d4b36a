package dev.sluice.flow;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.Change;
import dev.sluice.data.Reads;
import dev.sluice.flow.local.ChangeAuthor;
import dev.sluice.flow.team.TaskFile;
import dev.sluice.model.Message;
import dev.sluice.model.Model;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Kind;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A type of tool for an Agent node. Like a node type, it is one record marked {@link Kind}. */
public interface Tool {

    /** What its card on the canvas says. */
    record Card(String title, String caption, List<String> chips) {}

    /**
     * @param schema the argument's JSON Schema, with its description
     * @param settle gives a value, or null for none, as the tool will take it. Rules and approvers see that, and not the model's spelling
     */
    record Argument(String name, JsonNode schema, boolean required, UnaryOperator<JsonNode> settle) {
        public static Argument of(String name, ObjectNode schema, String description, boolean required) {
            return new Argument(
                    name,
                    description.isBlank() ? schema : schema.put("description", description),
                    required,
                    UnaryOperator.identity());
        }

        public static Argument text(String name, String description, boolean required) {
            return of(name, Json.object().put("type", "string"), description, required);
        }

        /** Text of up to that many characters, which is not blank. A number may stand for it. */
        public static Argument text(String name, int longest, String description, boolean required) {
            return text(name, description, required).settling(value -> {
                String text = Json.spliced(value);
                if (text.isBlank() && !required) return Json.NULL;
                if (text.isBlank() || text.length() > longest)
                    throw Failure.validation(
                            "%s must have 1 to %s.".formatted(name, Texts.count(longest, "character")));
                return Json.of(text);
            });
        }

        /** A whole number, which may be sent as text. */
        public static Argument whole(String name, int least, int most, String description, boolean required) {
            ObjectNode schema =
                    Json.object().put("type", "integer").put("minimum", least).put("maximum", most);
            return of(name, schema, description, required).settling(value -> {
                String text = Json.spliced(value).strip();
                if (text.isEmpty() && !required) return Json.NULL;
                if (!text.matches("\\d{1,10}") || Long.parseLong(text) < least || Long.parseLong(text) > most)
                    throw Failure.validation("%s must be a whole number from %d to %d.".formatted(name, least, most));
                return Json.of(Integer.valueOf(text));
            });
        }

        public static Argument oneOf(String name, List<String> choices, String description, boolean required) {
            return of(name, Json.object().put("type", "string").set("enum", Json.of(choices)), description, required)
                    .settling(value -> {
                        if (value.isNull() || choices.contains(value.stringValue(""))) return value;
                        throw Failure.validation(
                                "There is no %s %s. %s".formatted(name, Json.quoted(value), Texts.choices(choices)));
                    });
        }

        public static Argument of(Typed declared, boolean required) {
            String fallback = declared.initialValue().isNull()
                    ? ""
                    : " Default: %s.".formatted(Json.quoted(declared.initialValue()));
            return of(
                            declared.name(),
                            declared.valueType().jsonSchema(),
                            (describe(declared) + fallback).strip(),
                            required)
                    .settling(value -> value.isNull()
                            ? declared.initialValue()
                            : declared.accept(value, ValueType.Spelling.TEXT_TOO));
        }

        /** For a value that stays as it is when left out, so that its default is beside the point. */
        public static Argument change(Typed declared) {
            return of(
                            declared.name(),
                            declared.valueType().jsonSchema(),
                            describe(declared).strip(),
                            false)
                    .settling(value -> declared.accept(value, ValueType.Spelling.TEXT_TOO));
        }

        public Argument settling(UnaryOperator<JsonNode> how) {
            return new Argument(name, schema, required, how);
        }

        private static String describe(Typed declared) {
            String refers = declared.objectClass() == null ? "" : "The id of a %s. ".formatted(declared.objectClass());
            return refers + requireNonNullElse(declared.description(), "");
        }
    }

    /**
     * One function that the model can call.
     *
     * @param inOrder it changes or reads the action's own data, so it never runs beside its neighbours
     * @param use is given only known arguments, and all the required ones. A failure goes back to the model
     * @param label what a person in a chat is told of a call. Left out, it is made from the name
     * @param pinned the arguments that the builder has fixed
     * @param proposing set where a call's input doesn't tell what it would do
     * @param visibility set if its results show objects, or are made from them
     * @param judged set where rules can't tell from a call's input what it would write: gives the input as they should see it
     */
    record ToolFunction(
            String name,
            String description,
            List<Argument> arguments,
            boolean inOrder,
            BiFunction<Frame, JsonNode, JsonNode> use,
            @Nullable String label,
            JsonNode pinned,
            @Nullable BiFunction<Frame, JsonNode, Proposal> proposing,
            @Nullable Visibility visibility,
            @Nullable BiFunction<Frame, JsonNode, JsonNode> judged) {
        public ToolFunction(
                String name,
                String description,
                List<Argument> arguments,
                boolean inOrder,
                BiFunction<Frame, JsonNode, JsonNode> use) {
            this(name, description, arguments, inOrder, use, null);
        }

        public ToolFunction(
                String name,
                String description,
                List<Argument> arguments,
                boolean inOrder,
                BiFunction<Frame, JsonNode, JsonNode> use,
                @Nullable String label) {
            this(name, description, arguments, inOrder, use, label, Json.object(), null, null, null);
        }

        /** One whose {@code use} is given each argument as it has been settled. */
        public static ToolFunction settled(
                String name,
                String description,
                List<Argument> arguments,
                boolean inOrder,
                BiFunction<Frame, JsonNode, JsonNode> use,
                String label) {
            return new ToolFunction(
                    name,
                    description,
                    arguments,
                    inOrder,
                    (frame, given) -> {
                        ObjectNode input = Json.object();
                        arguments.forEach(argument -> input.set(
                                argument.name(),
                                argument.settle()
                                        .apply(given.path(argument.name()).missingAs(Json.NULL))));
                        return use.apply(frame, input);
                    },
                    label);
        }

        public ToolFunction pinning(JsonNode fixed) {
            return new ToolFunction(
                    name, description, arguments, inOrder, use, label, fixed, proposing, visibility, judged);
        }

        public ToolFunction proposing(BiFunction<Frame, JsonNode, Proposal> how) {
            return new ToolFunction(name, description, arguments, inOrder, use, label, pinned, how, visibility, judged);
        }

        public ToolFunction showing(Visibility shown) {
            return new ToolFunction(
                    name, description, arguments, inOrder, use, label, pinned, proposing, shown, judged);
        }

        public ToolFunction judgedAs(BiFunction<Frame, JsonNode, JsonNode> how) {
            return new ToolFunction(
                    name, description, arguments, inOrder, use, label, pinned, proposing, visibility, how);
        }

        /** For one that runs in order, and yet sends something out of Sluice. */
        public ToolFunction leaving() {
            return proposing((_, input) -> proposal(input));
        }

        /** Whether it can do more than read, and change what is in memory. */
        public boolean reachesOut() {
            return !inOrder || proposing != null;
        }

        public Proposal propose(Frame frame, JsonNode input) {
            return proposing != null ? proposing.apply(frame, input) : proposal(input);
        }

        private Proposal proposal(JsonNode input) {
            return new Proposal(
                    requireNonNullElse(label, Texts.label(name)),
                    List.of(),
                    List.of(),
                    false,
                    false,
                    later -> use.apply(later, input),
                    _ -> {});
        }
    }

    /**
     * What a call would do, for those who have to agree to it.
     *
     * @param seenByAgent the changes, with only the properties that the agent can see
     * @param isEmpty it would do nothing, so nobody is asked
     * @param overwrites whatever someone else changes meanwhile
     * @param carryOut does exactly that
     * @param denied notes a no
     */
    record Proposal(
            String label,
            List<Change> changes,
            List<Change> seenByAgent,
            boolean isEmpty,
            boolean overwrites,
            Function<Frame, JsonNode> carryOut,
            Consumer<Frame> denied) {}

    /** The run of an agent, as its tools see it. */
    interface Session {
        Model model();

        /** Shows the model a file after this iteration's results. It is loaded when the model is next called. */
        void show(String name, BiFunction<Reads, Model, Message> file);

        /** Those that came with its task, or with the person's messages. */
        List<TaskFile> attachments();

        /** From a call that runs in order: gives the model a further function of that tool. Returns the name that it gets. */
        String load(Tool tool, ToolFunction offer);

        /** While the tools are set up: adds to the system prompt. */
        void brief(String text);

        /** Like {@link #brief}, for what the context meter counts as skills. */
        void briefOnSkills(String text);

        /** The agent as a copy of it would run. */
        NodeType copy();

        /** The builder's system prompt, with its bindings as they were typed. */
        String instructions();

        /** The agent's own limit. */
        Duration timeout();

        /** The agent's limit on the characters in a result. */
        int maxOutput();

        /** Whether the agent talks to a person, in a conversation that is kept. */
        boolean hasLaterTurns();

        /** What a tool marks its changes to that data source with. */
        ChangeAuthor author(Tool tool, String dataSource);

        /**
         * While the tools are set up: how changes that the agent leaves pending with that tool are put up for approval.
         *
         * @param release is guarded like a save, and then lets anyone make that save
         */
        void guardsSaves(Tool tool, ToolFunction release);

        /** The one object of that type that all tools of this run share. */
        <T> T shared(Class<T> type, Supplier<T> first);
    }

    /** Called once when the agent starts, which is also when what the builder has pinned is resolved. */
    List<ToolFunction> functions(Frame frame, Session session);

    Card card(FlowContext context);

    /** Whether that is the name of a function which it can {@link Session#load}. */
    default boolean mayLoad(String function) {
        return false;
    }

    /** What a rule can find in {@code $call.input} of any of its functions. Nothing if only a run can tell. */
    default Optional<List<String>> inputs(FlowContext context) {
        return Optional.empty();
    }

    /** The part of it that only reads, for an explorer. */
    default Optional<Tool> readOnly() {
        return Optional.empty();
    }

    /** Whether the tool's approval guards this one of its functions. */
    default boolean isApprovedAt(ToolFunction offer) {
        return true;
    }

    /** Whether its approval guards the changes that it makes to its data source, and not its calls. */
    default boolean isApprovedAsChanges() {
        return false;
    }

    /** Whether it gives the model a function that saves a data source. */
    default boolean canSave() {
        return false;
    }

    default boolean hasWhatToApprove() {
        return true;
    }
}
