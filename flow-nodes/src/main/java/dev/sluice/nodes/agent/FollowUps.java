package dev.sluice.nodes.agent;

import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Stop;
import dev.sluice.model.Message;
import dev.sluice.model.Model;
import dev.sluice.model.Reply;
import dev.sluice.model.TextListener;
import dev.sluice.model.Tuning;
import dev.sluice.model.Turn;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Asks the model what the person might say next. They are a nicety, so the turn stands if this fails. */
final class FollowUps {
    private static final String SYSTEM = """
            You are given the last exchange of a chat. Write up to three short things that the person may well say next, in their \
            language and their voice. Reply with only a JSON list of strings.""";

    private static final int MOST = 3;
    private static final int MAX_LENGTH = 120;
    private static final int EXCERPT = 4_000;

    private FollowUps() {}

    /** @param agent the agent's frame. Its own replies are one step under that, so this one goes two */
    static void suggest(Frame agent, Model model, String asked, String answered) {
        Frame frame = agent.at("followUps").at(1);
        String task =
                "Person: %s\n\nAssistant: %s".formatted(Texts.head(asked, EXCERPT), Texts.head(answered, EXCERPT));
        try {
            if (frame.budgetIsSpent()) return;
            frame.log(
                    "request",
                    new Event.ModelRequested(model.name(), 1, new Event.Briefing(SYSTEM, task, List.of(), 0), null));
            Reply reply = frame.call(
                            "model",
                            Event.ModelReplied.class,
                            Frame.Repeat.SAFE,
                            outside -> new Event.ModelReplied(
                                    model.name(),
                                    1,
                                    outside.models()
                                            .reply(
                                                    new Turn(
                                                            model,
                                                            SYSTEM,
                                                            List.of(new Message.FromUser(task)),
                                                            List.of(),
                                                            Tuning.plain(1_024),
                                                            1),
                                                    TextListener.NOBODY)))
                    .reply();
            // Models put words or a code fence around it.
            JsonNode list = Json.parse(reply.text().replaceAll("(?s)^[^\\[]*|[^\\]]*$", ""));
            frame.log(
                    "suggested",
                    new Event.Suggested(list.valueStream()
                            .map(one -> one.stringValue("").strip())
                            .filter(one -> !one.isEmpty() && one.length() <= MAX_LENGTH)
                            .limit(MOST)
                            .toList()));
        } catch (Failure failure) {
            frame.log("none", new Event.Warning("No follow-ups were suggested. " + failure.getMessage()));
        } catch (Stop stop) {
            if (!stop.by().equals(agent.path())) throw stop;
        }
    }
}
