package dev.sluice.catalog.publish;

import dev.sluice.catalog.publish.ApplyResult.Changed;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is found out about a change while it is checked and written, and the answer that is made of that. */
final class PlanReport {
    final List<Problem> warnings = new ArrayList<>();

    /** The models and classes of a bundle of drafts that would change something live. */
    final List<Changed> leftOut = new ArrayList<>();

    final List<ApplyResult.NewAccount> accounts = new ArrayList<>();
    final List<ApplyResult.TestResult> tests = new ArrayList<>();
    final List<ApplyResult.Loss> losses = new ArrayList<>();
    final List<ApplyResult.Kept> kept = new ArrayList<>();
    final List<ApplyResult.Missing> missing = new ArrayList<>();

    /** The checks go on after a refusal where they can, so that one answer has the whole plan. */
    final List<Failure> refusals = new ArrayList<>();

    /** Whether it is known which flows change. */
    boolean isValidated;

    @Nullable
    String id;

    void refuse(String code, List<Problem> problems) {
        if (!problems.isEmpty()) refusals.add(new Failure(code, problems));
    }

    /** Refuses for these reasons, which force overrules. */
    void refuseUnlessForced(List<Problem> reasons, String advice) {
        refuse(
                Failure.CONFLICT,
                Stream.concat(reasons.stream(), Stream.of(new Problem("", advice, Problem.Code.NEEDS_FORCE)))
                        .toList());
    }

    /** Finding the differences takes long, so call this with no lock held. */
    ApplyResult result(ChangePlan plan) {
        Failure failure = failure();
        // What is kept or missing would tell anyone who can sign in which names exist.
        boolean isOutsider = !plan.author.builds() && failure != null;
        return new ApplyResult(
                plan.project == null ? null : plan.project.name(),
                isValidated ? new PlannedChanges(plan, plan.isBundle).list() : List.of(),
                isValidated ? warnings : List.of(),
                leftOut.isEmpty() ? null : leftOut,
                accounts.isEmpty() ? null : accounts,
                tests,
                losses,
                isOutsider ? List.of() : kept,
                plan.author.builds() ? missing : List.of(),
                failure == null
                        ? List.of()
                        : failure.asProblems().stream().map(PlanReport::refusal).toList(),
                id,
                failure);
    }

    private @Nullable Failure failure() {
        if (refusals.size() < 2) return refusals.isEmpty() ? null : refusals.getFirst();
        return new Failure(
                refusals.getFirst().code(),
                refusals.stream()
                        .flatMap(one -> one.asProblems().stream())
                        .distinct()
                        .toList());
    }

    private static ApplyResult.Refusal refusal(Problem problem) {
        String option = problem.code().option();
        return new ApplyResult.Refusal(problem.path(), problem.message(), option.isEmpty() ? null : option);
    }
}
