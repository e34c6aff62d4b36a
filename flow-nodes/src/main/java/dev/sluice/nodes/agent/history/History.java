package dev.sluice.nodes.agent.history;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.MessageClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.KeepsTraces;
import dev.sluice.flow.setting.Order;
import dev.sluice.flow.setting.PropertyRef;
import dev.sluice.flow.setting.Summarised;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Type;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where an agent's earlier messages are. A conversation is the same node run again with them. */
public record History(
        @Help("A data source of any class with text properties for role and content. Read into it before this node.")
        DataSourceRef messages,

        @Help("user or assistant, in any case. Other messages are left out, with a warning in the run log.")
        @Default("role")
        PropertyRef roleProperty,

        @Default("content") PropertyRef contentProperty,

        @Help(
                "A json property that keeps the tool calls behind each message, so that later turns see what was really done. For $Message it is trace.")
        @Nullable
        PropertyRef traceProperty,

        @Help("Oldest first.") Order sort,

        @Help(
                "Adds the task, the replies and the questions to the data source as they happen. They last once it is persisted, which a chat does by itself.")
        boolean append,

        @Help("In a chat: after each answer, one more call to the model suggests what the person might say next.")
        boolean suggestFollowUps)
        implements KeepsTraces, Checked, Summarised {
    @Override
    public DataSourceRef dataSource() {
        return messages;
    }

    boolean isOfMessages(FlowContext context) {
        return context.classOf(messages.name()).filter(DataClass::isBuiltIn).isPresent();
    }

    @Override
    public Optional<String> trace(FlowContext context) {
        return Optional.ofNullable(traceProperty)
                .map(PropertyRef::name)
                .or(() -> Optional.of(MessageClass.TRACE).filter(_ -> isOfMessages(context)));
    }

    @Override
    public void check(Check check) {
        if (sort.json().template().equals(Json.array()))
            check.warning(sort, "Without a sort, messages are taken in the order they were created.");
        check.subject().ifPresent(dataClass -> {
            requireType(roleProperty, Type.STRING, dataClass, check);
            requireType(contentProperty, Type.STRING, dataClass, check);
            if (traceProperty != null) requireType(traceProperty, Type.JSON, dataClass, check);
            List<String> written =
                    Shapes.all(PropertyRef.class, this).map(PropertyRef::name).toList();
            if (Set.copyOf(written).size() < written.size())
                check.problem(contentProperty, "Role, content and trace need a property each.");
            Stream.concat(
                            dataClass.definition().fileFacts().stream(),
                            dataClass.definition().properties().stream().filter(Property::needsValue))
                    .filter(property -> append && !written.contains(property.name()))
                    .findFirst()
                    .ifPresent(needed -> check.problem(
                            this,
                            "append",
                            "No message can be added: a %s also needs %s.".formatted(dataClass.name(), needed.name())));
        });
    }

    private static void requireType(PropertyRef name, Type type, DataClass dataClass, Check check) {
        Named.find(dataClass.allProperties(), name.name())
                .filter(property ->
                        property.type() != type || property.list() || !dataClass.isWritable(property.name()))
                .ifPresent(_ -> check.problem(
                        name, "This must be one of the class's own %s properties, and no list.".formatted(type)));
    }

    @Override
    public String summary() {
        return "from " + messages.name();
    }
}
