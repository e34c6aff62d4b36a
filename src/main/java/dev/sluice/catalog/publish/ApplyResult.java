package dev.sluice.catalog.publish;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_EMPTY;
import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.catalog.Need;
import dev.sluice.flow.edit.Difference;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem;
import dev.sluice.value.SchemaName;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a change did or, in a dry run or a refusal, would do. What it listed and left as it was is not among its changes.
 *
 * @param leftOut the changes to live models and classes that a bundle of drafts doesn't make
 * @param tests those that the change could break
 * @param kept what stays as it is here, though the bundle says otherwise
 * @param refusals why it is not applied
 * @param planId the same for as long as the plan is. There is none if the bundle is too wrong for its tests and losses to be worked out
 */
@SchemaName("Applied")
public record ApplyResult(
        @JsonInclude(NON_NULL) @Nullable String project,
        List<Changed> changes,
        List<Problem> warnings,
        @JsonInclude(NON_NULL) @Nullable List<Changed> leftOut,
        @JsonInclude(NON_NULL) @Nullable List<NewAccount> accounts,
        @JsonInclude(NON_EMPTY) List<TestResult> tests,
        @JsonInclude(NON_EMPTY) List<Loss> losses,
        @JsonInclude(NON_EMPTY) List<Kept> kept,
        @JsonInclude(NON_EMPTY) List<Missing> missing,
        @JsonInclude(NON_EMPTY) List<Refusal> refusals,
        @JsonInclude(NON_NULL) @Nullable String planId,
        @JsonIgnore @Nullable Failure failure) {

    /** @param differences for a bundle's change to what is there already and is open to the author */
    public record Changed(
            BundlePart kind,
            String name,
            Op op,
            @JsonInclude(NON_NULL) @Nullable List<Difference> differences) {}

    /** @param withheld the roles that would let it run an action, but that are in use here already */
    public record NewAccount(
            String name,
            List<String> roles,
            @JsonInclude(NON_NULL) @Nullable List<String> withheld) {}

    /** @param message why it failed */
    public record TestResult(
            String flow,
            String name,
            boolean passed,
            @JsonInclude(NON_NULL) @Nullable String message) {}

    /**
     * @param kind values, test, endpoint or automation
     * @param count of values
     */
    public record Loss(
            String kind,
            String name,
            @JsonInclude(NON_NULL) @Nullable Long count,
            String message) {}

    /** @param kind model or property */
    public record Kept(String kind, String name, String message) {}

    /** @param message says where to set it up */
    public record Missing(Need.Kind kind, String name, List<String> usedBy, String message) {}

    /** @param option the one with which the apply goes ahead all the same: drop, force or keepLive */
    public record Refusal(
            String path,
            String message,
            @JsonInclude(NON_NULL) @Nullable String option) {}

    public enum Op {
        CREATE,
        UPDATE,
        /** Only the flow's draft was saved. */
        DRAFT,
        /** Its project no longer lists the flow. */
        RETIRE,
        /** A retired flow is served again. */
        RESTORE;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Throws if it was refused. */
    public ApplyResult orThrow() {
        if (failure != null) throw failure;
        return this;
    }

    /** With each warning and refusal in other words. */
    public ApplyResult worded(UnaryOperator<Problem> words) {
        List<Refusal> reworded = refusals.stream()
                .map(one -> {
                    Problem told = words.apply(new Problem(one.path(), one.message()));
                    return new Refusal(told.path(), told.message(), one.option());
                })
                .toList();
        return new ApplyResult(
                project,
                changes,
                warnings.stream().map(words).toList(),
                leftOut,
                accounts,
                tests,
                losses,
                kept,
                missing,
                reworded,
                planId,
                failure);
    }

    public ApplyResult withApiAdvice() {
        return worded(Problem::withApiAdvice);
    }
}
