package dev.sluice.flow;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.Reads;
import dev.sluice.model.Message;
import dev.sluice.model.Model;
import dev.sluice.value.Json;
import dev.sluice.value.Typed;
import dev.sluice.value.shape.Kind;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A type of tool for an Agent node. Like a node type, it is one record marked {@link Kind}. */
public interface Tool {

    /** What its card on the canvas says. */
    record Card(String title, String caption, List<String> chips) {}

    /** @param schema the argument's JSON Schema, with its description */
    record Argument(String name, JsonNode schema, boolean required) {
        public static Argument of(String name, ObjectNode schema, String description, boolean required) {
            return new Argument(
                    name, description.isBlank() ? schema : schema.put("description", description), required);
        }

        public static Argument of(Typed declared, boolean required) {
            String fallback = declared.initialValue().isNull()
                    ? ""
                    : " Default: %s.".formatted(Json.quoted(declared.initialValue()));
            return of(
                    declared.name(),
                    declared.valueType().jsonSchema(),
                    (describe(declared) + fallback).strip(),
                    required);
        }

        /** For a value that stays as it is when left out, so that its default is beside the point. */
        public static Argument change(Typed declared) {
            return of(
                    declared.name(),
                    declared.valueType().jsonSchema(),
                    describe(declared).strip(),
                    false);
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
     */
    record Offer(
            String name,
            String description,
            List<Argument> arguments,
            boolean inOrder,
            BiFunction<Frame, JsonNode, JsonNode> use,
            @Nullable String label) {
        public Offer(
                String name,
                String description,
                List<Argument> arguments,
                boolean inOrder,
                BiFunction<Frame, JsonNode, JsonNode> use) {
            this(name, description, arguments, inOrder, use, null);
        }
    }

    /** The run of an agent, as its tools see it. */
    interface Session {
        Model model();

        /** Shows the model a file after this iteration's results. It is loaded when the model is next called. */
        void show(Function<Reads, Message> file);

        /** The one object of that type that all tools of this run share. */
        <T> T shared(Class<T> type, Supplier<T> first);
    }

    /** What an agent needs of a tool, whether it is listed or comes with the agent's mode. */
    @FunctionalInterface
    interface Offering {
        List<Offer> offers(Frame frame, Session session);
    }

    /** Called once when the agent starts, which is also when what the builder has pinned is resolved. */
    List<Offer> offers(Frame frame, Session session);

    Card card(Context context);
}
