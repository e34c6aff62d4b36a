package dev.sluice.testing;

import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.value.Json;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A published flow with one assistant, whose chat has the flow's name. */
public record TestChat(TestFlow flow) {
    /** One conversation, as its owner reaches it. */
    public record Conversation(Client owner, String path) {
        public Client.Answer send(String text) {
            return owner.post(path + "/messages", Json.object().put("text", text));
        }

        public JsonNode get() {
            return owner.get(path).ok();
        }

        /** Each message as "role: content". */
        public List<String> said() {
            return get().path("messages")
                    .valueStream()
                    .map(message -> message.path("role").stringValue() + ": "
                            + message.path("content").stringValue())
                    .toList();
        }

        public void untilSaid(String... messages) {
            Awaitility.await()
                    .atMost(Duration.ofSeconds(30))
                    .pollInterval(Duration.ofMillis(30))
                    .untilAsserted(() -> {
                        assertThat(said()).containsExactly(messages);
                        assertThat(get().path("run").isNull()).isTrue();
                    });
        }
    }

    public static TestChat of(FakeModel model) {
        return of(model, "{}", "{}", "{}");
    }

    /** The settings override those of a chat that takes API keys. A chat with another auth gets a service account that may run it. */
    public static TestChat of(FakeModel model, String trigger, String agent, String action, JsonNode... otherActions) {
        return publish(new TestFlow(unique("chat")), model, trigger, agent, action, otherActions);
    }

    /** An agent node that appends to the chat's messages, with more settings. */
    public static ObjectNode agent(String id, FakeModel model, String settings) {
        return json(
                        "{id: '%s', type: 'agent', mode: 'assistant', model: '%s', system: 'A secret prompt.', task: '{{ text }}', conversation: {messages: 'history', sort: [{property: 'createdAt'}], append: true}}",
                        id, model.name())
                .asObject()
                .setAll(json(settings).asObject());
    }

    /** A new version, with none of the settings that it had. */
    public void republish(FakeModel model) {
        publish(flow, model, "{}", "{}", "{}");
    }

    private static TestChat publish(
            TestFlow flow, FakeModel model, String trigger, String agent, String action, JsonNode... otherActions) {
        ObjectNode chat = json(
                        "{type: 'chat', name: '%s', param: 'text', messages: 'history', auth: {type: 'key'}}",
                        flow.name())
                .asObject()
                .setAll(json(trigger).asObject());
        ObjectNode main = json(action).asObject();
        if (!chat.at("/auth/type").stringValue().equals("key") && !chat.has("runAs")) chat.put("runAs", App.account());
        if (chat.has("runAs")) main.withArrayProperty("runBy").add(chat.get("runAs"));
        main.withArrayProperty("triggers").add(chat);
        main.withArrayProperty("params").add(json("{name: 'text', type: 'string'}"));
        main.withArrayProperty("dataSources").add(json("{name: 'history', class: '$Message'}"));
        main.withArrayProperty("nodes").add(agent("agent", model, agent));
        App.ADMIN
                .apply(
                        "flows",
                        flow.document(Stream.concat(Stream.of(main), Stream.of(otherActions))
                                .toArray(JsonNode[]::new)))
                .ok();
        return new TestChat(flow);
    }

    public String name() {
        return flow.name();
    }

    public Conversation begin(Client by) {
        return begin(by, "{}");
    }

    public Conversation begin(Client by, String options) {
        JsonNode begun = by.post("chats/" + name() + "/conversations", options).is(201);
        return new Conversation(
                begun.has("key") ? new Client(by.address(), "", begun.get("key").stringValue()) : by,
                "conversations/" + begun.path("id").stringValue());
    }
}
