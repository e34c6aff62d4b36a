package dev.sluice.chat;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.chat.ChatAccess.OpenedConversation;
import dev.sluice.flow.ChatContext.HiddenNote;
import dev.sluice.flow.ChatContext.QueuedMessage;
import dev.sluice.flow.Goal;
import dev.sluice.run.ownership.Runner;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.stereotype.Service;

/** Lets a conversation's owner set, pause, change and remove its goal. The agent's GoalLoop works towards it. */
@Service
public class Goals {
    private static final int MAX_TEXT = 4_000;
    private static final Pattern COMMAND = Pattern.compile("(?is)\\s*+/goal(?:\\s(.*))?");

    private final ChatAccess access;
    private final ConversationStores stores;
    private final ChatTurns turns;
    private final Runner runner;

    Goals(ChatAccess access, ConversationStores stores, ChatTurns turns, Runner runner) {
        this.access = access;
        this.stores = stores;
        this.turns = turns;
        this.runner = runner;
    }

    /** The goal that a /goal message sets. For a guest who may not set one, it is an ordinary message. */
    static Optional<Goal> setBy(String message, Chat chat, ChatUser chatUser) {
        Matcher command = COMMAND.matcher(message);
        if (!command.matches() || (chatUser.guest() != null && !chat.trigger().guestGoals())) return Optional.empty();
        return Optional.of(of(requireNonNullElse(command.group(1), "")));
    }

    private static Goal of(String text) {
        if (text.isBlank() || text.length() > MAX_TEXT)
            throw Failure.validationAt(
                    "/text",
                    "A goal says what must be true in the end, in 1 to %s: /goal every open ticket has a reply"
                            .formatted(Texts.count(MAX_TEXT, "character")));
        return Goal.of(text.strip());
    }

    private static Goal goalOf(Conversation conversation) {
        if (conversation.goal() == null) throw new Failure(Failure.NOT_FOUND, "This conversation has no goal.");
        return conversation.goal();
    }

    /** Replaces the goal and resets its count of turns. If it is active, the agent is told at once. */
    public void change(OpenedConversation opened, String text) {
        Goal goal = of(text);
        if (goalOf(opened.conversation).status() == Goal.Status.ACTIVE)
            announce(opened, goal, "The goal has been changed.");
        else stores.change(opened.conversation, conversation -> conversation.withGoal(goal.now(Goal.Status.PAUSED)));
    }

    /** A goal that was met, or has used all its turns, starts over. */
    public void resume(OpenedConversation opened) {
        Goal goal = goalOf(opened.conversation);
        if (goal.status() == Goal.Status.ACTIVE
                && opened.conversation.progress().run() != null) return;
        boolean isOver = goal.status() == Goal.Status.MET || goal.status() == Goal.Status.CAPPED;
        announce(opened, isOver ? Goal.of(goal.text()) : goal.now(Goal.Status.ACTIVE), "Going on with the goal.");
    }

    private void announce(OpenedConversation opened, Goal goal, String notice) {
        var sent = new QueuedMessage(Ids.at(Ids.now()), notice, List.of(), new HiddenNote(goal.briefing(), true, 0));
        if (turns.send(opened, access.admit(opened), sent, conversation -> conversation.withGoal(goal))
                instanceof ChatTurns.Outcome.Started(ChatTurn turn)) turn.close();
    }

    public void pause(OpenedConversation opened) {
        leave(opened, Conversation::pausingItsGoal);
    }

    public void stop(OpenedConversation opened) {
        leave(opened, conversation -> conversation.withGoal(null));
    }

    /** Applies the change, and cancels the current run if the goal was active. */
    private void leave(OpenedConversation opened, UnaryOperator<Conversation> change) {
        boolean wasActive = goalOf(opened.conversation).status() == Goal.Status.ACTIVE;
        UUID run = stores.change(opened.conversation, conversation -> {
                    ConversationState progress = conversation.progress();
                    return change.apply(conversation)
                            .with(progress.withQueue(progress.queue().stream()
                                    .filter(sent -> !sent.isAboutAGoal())
                                    .toList()));
                })
                .progress()
                .run();
        if (wasActive && run != null) runner.cancel(run);
    }
}
