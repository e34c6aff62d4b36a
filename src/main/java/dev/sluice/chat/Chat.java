package dev.sluice.chat;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.flow.Node;
import dev.sluice.flow.setting.KeepsTraces;
import dev.sluice.flow.trigger.ChatTrigger;
import dev.sluice.trigger.ActiveTrigger;
import dev.sluice.value.shape.Kinds;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A published chat trigger. */
public record Chat(ActiveTrigger active, ChatTrigger trigger) {
    /**
     * What a client needs in order to show it.
     *
     * @param words the builder's own, for every language, as only the client knows which one it shows
     */
    public record Info(
            String name,
            String title,
            @Nullable String greeting,
            String auth,
            boolean attachments,
            boolean voice,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Word> words) {}

    /** @param language null for every language */
    public record Word(String key, @Nullable String language, String text) {}

    public Info info() {
        return new Info(
                trigger.name(),
                trigger.shownName(),
                trigger.greeting(),
                Kinds.kind(trigger.auth().getClass()).name(),
                trigger.attachments(),
                trigger.transcriptionModel() != null,
                trigger.words().stream()
                        .map(word -> new Word(word.key(), word.language(), word.text()))
                        .toList());
    }

    /** The id of its action's last node. If that is an agent, no later node can give another answer. */
    String lastNode() {
        return active.context().action().nodes().nodes().reversed().stream()
                .filter(node -> !node.disabled())
                .findFirst()
                .map(Node::id)
                .orElse("");
    }

    /** Whether an agent adds the person's messages to the conversation. Otherwise it is up to the flow whether any is kept. */
    boolean keepsMessages() {
        return Shapes.all(KeepsTraces.class, active.context().action())
                .anyMatch(history -> history.append() && history.dataSource().equals(trigger.messages()));
    }

    public String flow() {
        return active.context().flow().name();
    }
}
