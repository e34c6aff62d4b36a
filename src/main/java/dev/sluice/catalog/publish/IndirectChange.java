package dev.sluice.catalog.publish;

import dev.sluice.catalog.StoredDefinition;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.value.Problem;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/**
 * A version or a draft that a change doesn't write, as it is before the change and as it has to be after it: with the change's
 * renames, its own included, and with no more in its tools' lists than they have now.
 *
 * @param isChanged whether the stored document would mean something else, and so has to be replaced
 */
record IndirectChange(CheckedFlow before, CheckedFlow after, boolean isChanged) {

    static IndirectChange of(JsonNode document, ChangePlan plan, CatalogSnapshot snapshot, SchemaChanges renames) {
        String name = plan.renames.flows().get(document.path("name").stringValue(""));
        JsonNode named = name == null ? document : StoredDefinition.named(document, name);
        CheckedFlow before = checkedBefore(document, plan);
        CheckedFlow after = CheckedFlow.of(named, snapshot, renames, Optional.of(before.flow()));
        // An earlier release left some lists out to mean "all". One is written out before a change would add to it.
        boolean wouldGrow = !before.document().equals(document)
                && !CheckedFlow.of(named, snapshot, renames, Optional.empty())
                        .document()
                        .equals(after.document());
        return new IndirectChange(before, after, wouldGrow || !after.document().equals(before.document()));
    }

    /** With what it leaves out filled in as things are before the change. */
    static CheckedFlow checkedBefore(JsonNode document, ChangePlan plan) {
        return CheckedFlow.of(document, plan.before, SchemaChanges.NONE, Optional.empty());
    }

    /** Those that the change causes. It is not refused for problems that were there before. */
    List<Problem> newProblems() {
        Set<String> known = before.problems().stream().map(Problem::path).collect(Collectors.toSet());
        return after.problems().stream()
                .filter(problem -> !known.contains(problem.path()))
                .toList();
    }

    List<Problem> newWarnings() {
        return after.warnings().stream()
                .filter(warning -> !before.warnings().contains(warning))
                .toList();
    }
}
