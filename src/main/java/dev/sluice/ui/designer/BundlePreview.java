package dev.sluice.ui.designer;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.catalog.publish.ApplyResult;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem;
import dev.sluice.value.Problem.Code;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What importing a bundle would do, from a dry run.
 *
 * @param result null if it would be refused, whatever the person agrees to
 * @param objections the values that it would delete, or else why it would be refused
 */
record BundlePreview(@Nullable ApplyResult result, List<String> objections) {
    /** @param dryRun passes over all that the person can agree to, which then comes back among its warnings */
    static BundlePreview of(Supplier<ApplyResult> dryRun) {
        try {
            ApplyResult result = dryRun.get();
            return new BundlePreview(
                    result.withWarnings(result.warnings().stream()
                            .filter(warning -> warning.code() != Code.NEEDS_DROP)
                            .toList()),
                    result.warnings().stream()
                            .filter(warning -> warning.code() == Code.NEEDS_DROP)
                            .map(Problem::message)
                            .toList());
        } catch (Failure refused) {
            return new BundlePreview(null, refused.reasons());
        }
    }

    boolean hasUnlistedTests() {
        return result != null && result.warnings().stream().anyMatch(warning -> warning.code() == Code.UNLISTED_TESTS);
    }

    List<ApplyResult.Changed> changes() {
        return result == null ? List.of() : result.changes();
    }

    List<ApplyResult.Changed> leftOut() {
        return result == null ? List.of() : requireNonNullElse(result.leftOut(), List.of());
    }

    List<ApplyResult.NewAccount> accounts() {
        return result == null ? List.of() : requireNonNullElse(result.accounts(), List.of());
    }

    boolean doesTheSameAs(BundlePreview other) {
        return changes().equals(other.changes()) && accounts().equals(other.accounts());
    }
}
