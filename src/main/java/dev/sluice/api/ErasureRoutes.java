package dev.sluice.api;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.chat.UserErasure;
import dev.sluice.run.log.RunErasure;
import java.util.UUID;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Erasing the content of a run or of a user. */
@RestController
@RequestMapping("/api/v1")
record ErasureRoutes(RunErasure runs, UserErasure users) {
    @Doc("Takes the content out of a run and of those that it started, cancelling any that is under way")
    @PostMapping("/runs/{run}/erase")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void run(User caller, @PathVariable UUID run) {
        runs.eraseRun(caller, run);
    }

    @Doc("Deletes a user's conversations, notifications and own secrets, and takes the content out of their runs")
    @PostMapping("/users/{name}/erase")
    UserErasure.Erased user(User caller, @PathVariable String name) {
        return users.erase(caller, name);
    }
}
