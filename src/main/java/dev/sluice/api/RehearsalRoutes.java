package dev.sluice.api;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.data.Change;
import dev.sluice.rehearsal.ChangeReports;
import dev.sluice.rehearsal.Fork;
import dev.sluice.rehearsal.Rehearsals;
import dev.sluice.rehearsal.Replays;
import dev.sluice.rehearsal.RequestedVersion;
import dev.sluice.rehearsal.RunChanges;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Page;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.UUID;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

/** What can be done with a run that has ended. */
@RestController
@RequestMapping("/api/v1/runs/{run}")
record RehearsalRoutes(RunChanges changes, ChangeReports reports, Replays replays, Rehearsals rehearsals) {
    record WantedReplay(
            @Help("\"draft\", or the number of one.") @Default(RequestedVersion.DRAFT)
            JsonNode version) {}

    @Doc("Each object that a run changed, or that a rehearsal would")
    @GetMapping("/changes")
    Page<Change> changes(User caller, @PathVariable UUID run, Paging paging) {
        return paging.slice(reports.list(caller, run));
    }

    @Doc("The content of a file that a rehearsal would write, until it is committed or discarded")
    @GetMapping("/changes/{id}/content")
    void content(User caller, @PathVariable UUID run, @PathVariable String id, HttpServletResponse response)
            throws IOException {
        JsonBodies.sendFile(reports.file(caller, run, id), response);
    }

    @Doc(
            "The conflicts that a commit or an undo would meet now, and the calls that were held back or can't be taken back")
    @GetMapping("/preview")
    ChangeReports.Preview preview(User caller, @PathVariable UUID run) {
        return reports.report(caller, run).preview();
    }

    @Doc("Saves a rehearsal's changes, once, all or nothing. A conflict is 409")
    @PostMapping("/commit")
    RunChanges.Committed commit(User caller, @PathVariable UUID run) {
        return changes.commit(caller, run);
    }

    @Doc("Marks a rehearsal as one that is not to be committed")
    @PostMapping("/discard")
    Run discard(User caller, @PathVariable UUID run) {
        return changes.discard(caller, run);
    }

    @Doc("Reverts a run's changes, once, except to the objects that someone has changed in the same properties since")
    @PostMapping("/undo")
    RunChanges.Undone undo(User caller, @PathVariable UUID run) {
        return changes.undo(caller, run);
    }

    @Doc("Runs a version against what the run recorded, touching nothing, and gives the first difference")
    @PostMapping("/replay")
    Replays.Replayed replay(User caller, @PathVariable UUID run, @Body WantedReplay wanted) {
        return replays.replay(caller, run, RequestedVersion.of(wanted.version()));
    }

    @Doc(
            value =
                    "Goes on from one of its agent's iterations with another prompt, model or tool result, as a rehearsal",
            gives = Run.class,
            headers = RunRoutes.ASYNC)
    @PostMapping("/fork")
    void fork(
            User caller,
            @PathVariable UUID run,
            @Body Fork fork,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException, InterruptedException {
        RunRoutes.answer(rehearsals.fork(caller, run, fork), request, response);
    }

    @Doc(value = "Rehearses the same call on the draft", gives = Run.class, headers = RunRoutes.ASYNC)
    @PostMapping("/rehearse")
    void again(User caller, @PathVariable UUID run, HttpServletRequest request, HttpServletResponse response)
            throws IOException, InterruptedException {
        RunRoutes.answer(rehearsals.again(caller, run), request, response);
    }
}
