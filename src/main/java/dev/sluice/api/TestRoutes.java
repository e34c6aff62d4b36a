package dev.sluice.api;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.rehearsal.Evaluation;
import dev.sluice.rehearsal.Evaluations;
import dev.sluice.rehearsal.FlowTests;
import dev.sluice.rehearsal.ReplayTestRunner;
import dev.sluice.rehearsal.Scores;
import dev.sluice.value.Page;
import java.util.UUID;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** A flow's tests and evaluations. */
@RestController
@RequestMapping("/api/v1/flows/{flow}")
record TestRoutes(FlowTests tests, Evaluations evaluations) {
    @Doc("A flow's tests")
    @GetMapping("/tests")
    Page<FlowTests.Listed> list(User caller, @PathVariable String flow, Paging paging) {
        return paging.slice(tests.list(caller, flow));
    }

    @Doc("Keeps a run as a test, with a warning if it holds personal data")
    @PostMapping("/tests")
    @ResponseStatus(HttpStatus.CREATED)
    FlowTests.Listed keep(User caller, @PathVariable String flow, @Body FlowTests.NewTest test) {
        return tests.keep(caller, flow, test);
    }

    @Doc("Replays every test on the draft")
    @PostMapping("/tests/run")
    Page<ReplayTestRunner.Result> run(User caller, @PathVariable String flow) {
        return new Page<>(tests.run(caller, flow), null);
    }

    @Doc("Rehearses a test's call on the draft, with the real model, and keeps that in its place")
    @PostMapping("/tests/{test}/record")
    FlowTests.Listed recordAgain(User caller, @PathVariable String flow, @PathVariable String test)
            throws InterruptedException {
        return tests.recordAgain(caller, flow, test);
    }

    @Doc("Deletes a test")
    @DeleteMapping("/tests/{test}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(User caller, @PathVariable String flow, @PathVariable String test) {
        tests.delete(caller, flow, test);
    }

    @Doc("Starts rehearsing a table of cases across versions and models")
    @PostMapping("/evaluations")
    @ResponseStatus(HttpStatus.CREATED)
    Scores evaluate(User caller, @PathVariable String flow, @Body Evaluation evaluation) {
        return evaluations.start(caller, flow, evaluation);
    }

    @Doc("A flow's evaluations, the newest first")
    @GetMapping("/evaluations")
    Page<Scores> evaluations(User caller, @PathVariable String flow, Paging paging) {
        return paging.slice(evaluations.list(caller, flow));
    }

    @Doc("An evaluation's progress, and each variant's pass rate, cost and time")
    @GetMapping("/evaluations/{evaluation}")
    Scores evaluation(User caller, @PathVariable String flow, @PathVariable UUID evaluation) {
        return evaluations.get(caller, flow, evaluation);
    }

    @Doc("Stops an evaluation")
    @PostMapping("/evaluations/{evaluation}/cancel")
    Scores cancel(User caller, @PathVariable String flow, @PathVariable UUID evaluation) {
        return evaluations.cancel(caller, flow, evaluation);
    }
}
