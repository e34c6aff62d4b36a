package dev.sluice.api.chat;

import dev.sluice.api.JsonBodies;
import dev.sluice.api.openapi.Doc;
import dev.sluice.chat.ChatAccess;
import dev.sluice.chat.Goals;
import dev.sluice.chat.SubAgents;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.UUID;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** A conversation's goal, which a message of /goal sets, and its sub-agents. */
@RestController
@RequestMapping("/api/v1/conversations/{conversation}")
class GoalRoutes {
    record NewGoal(String text) {}

    private final ChatAccess access;
    private final Goals goals;
    private final SubAgents subAgents;

    GoalRoutes(ChatAccess access, Goals goals, SubAgents subAgents) {
        this.access = access;
        this.goals = goals;
        this.subAgents = subAgents;
    }

    private ChatAccess.OpenedConversation open(UUID conversation, HttpServletRequest request) {
        return access.open(conversation, RequestCredentials.of(request));
    }

    @Doc(value = "Changes the conversation's goal", takes = NewGoal.class)
    @PatchMapping("/goal")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void change(@PathVariable UUID conversation, HttpServletRequest request) throws IOException {
        goals.change(
                open(conversation, request),
                JsonBodies.as(NewGoal.class, request).text());
    }

    @Doc("Pauses the goal, and cancels the run that is at work on it")
    @PostMapping("/goal/pause")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void pause(@PathVariable UUID conversation, HttpServletRequest request) {
        goals.pause(open(conversation, request));
    }

    @Doc("Starts a turn that goes on with the goal")
    @PostMapping("/goal/resume")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void resume(@PathVariable UUID conversation, HttpServletRequest request) {
        goals.resume(open(conversation, request));
    }

    @Doc("Removes the goal, and cancels the run that is at work on it")
    @DeleteMapping("/goal")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void stop(@PathVariable UUID conversation, HttpServletRequest request) {
        goals.stop(open(conversation, request));
    }

    @Doc("The newest 200 workers that the conversation's agents have started, with their totals")
    @GetMapping("/subagents")
    SubAgents.All subAgents(@PathVariable UUID conversation, HttpServletRequest request) {
        return subAgents.of(open(conversation, request));
    }
}
