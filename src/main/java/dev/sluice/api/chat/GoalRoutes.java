package dev.sluice.api.chat;

import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.chat.ChatAccess.OpenedConversation;
import dev.sluice.chat.Goals;
import dev.sluice.chat.SubAgents;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** A conversation's goal, which a message of /goal sets, and its sub-agents. */
@RestController
@RequestMapping("/api/v1/conversations/{conversation}")
record GoalRoutes(Goals goals, SubAgents subAgents) {
    record NewGoal(String text) {}

    @Doc("Changes the conversation's goal")
    @PatchMapping("/goal")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void change(OpenedConversation opened, @Body NewGoal given) {
        goals.change(opened, given.text());
    }

    @Doc("Pauses the goal, and cancels the run that is at work on it")
    @PostMapping("/goal/pause")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void pause(OpenedConversation opened) {
        goals.pause(opened);
    }

    @Doc("Starts a turn that goes on with the goal")
    @PostMapping("/goal/resume")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void resume(OpenedConversation opened) {
        goals.resume(opened);
    }

    @Doc("Removes the goal, and cancels the run that is at work on it")
    @DeleteMapping("/goal")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void stop(OpenedConversation opened) {
        goals.stop(opened);
    }

    @Doc("The newest 200 workers that the conversation's agents have started, with their totals")
    @GetMapping("/subagents")
    SubAgents.All subAgents(OpenedConversation opened) {
        return subAgents.of(opened);
    }
}
