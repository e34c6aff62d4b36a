package dev.sluice.ui.designer;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.catalog.publish.ApplyResult;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem.Code;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What importing a bundle would do, from a dry run.
 *
 * @param result null if it would be refused, whatever the person agrees to
 * @param objections what the person would have to agree to, or else why it would be refused
 */
record BundlePreview(@Nullable ApplyResult result, List<String> objections) {
    /** @param dryRun is given the refusals to pass over */
    static BundlePreview of(Function<Set<Code>, ApplyResult> dryRun) {
        Set<Code> agreed = EnumSet.noneOf(Code.class);
        List<String> objections = new ArrayList<>();
        while (true) {
            try {
                return new BundlePreview(dryRun.apply(agreed), objections);
            } catch (Failure refused) {
                if (!agreed.addAll(Stream.of(Code.NEEDS_DROP, Code.NEEDS_FORCE)
                        .filter(refused::has)
                        .toList())) return new BundlePreview(null, refused.reasons());
                // What is forced comes back among the warnings.
                if (!refused.has(Code.NEEDS_FORCE)) objections.addAll(refused.reasons());
            }
        }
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
