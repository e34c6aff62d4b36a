package dev.sluice.batch;

import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Dependencies;
import dev.sluice.flow.Flow;
import dev.sluice.flow.FlowContext;
import dev.sluice.run.RunnableActions;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.BatchesRecord;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Gives the action that a batch started with, for as long as its rows may run it. */
@Component
record BatchFlows(Catalog catalog, Drafts drafts) {
    /** Its user must still be allowed what they were when they started it. */
    FlowContext action(BatchesRecord batch, BatchDefinition definition, User user) {
        Drafts.FlowSummary flow = drafts.summaries().get(batch.getFlowId());
        if (flow == null) throw Failure.conflict("Its flow has been deleted.");
        if (!flow.isEditedBy(user.requireActive()))
            throw Failure.permission("%s no longer edits the flow %s.".formatted(user.name(), flow.name()));
        CatalogSnapshot now = catalog.snapshot();
        if (now.revision() < definition.catalogRevision())
            throw new Failure(Failure.UNAVAILABLE, "This server is still loading what was published. Try again.");

        Integer number = definition.version();
        CatalogSnapshot.FlowVersion version = number == null
                ? CatalogSnapshot.FlowVersion.draft(batch.getFlowId(), Database.json(batch.getDraft()))
                : catalog.version(batch.getFlowId(), number);
        FlowContext context = RunnableActions.callable(now, version, definition.action());
        if (now.revision() != definition.catalogRevision())
            requireSameClasses(definition, version.flow(), now.schema());
        return context;
    }

    /** Publishing makes live flows and drafts follow a change to a class, but not the version that a batch keeps. */
    private void requireSameClasses(BatchDefinition definition, Flow flow, Schema now) {
        CatalogSnapshot then = catalog.snapshot(definition.catalogRevision());
        Set<String> used = Dependencies.of(flow, then).names(BundlePart.CLASS);
        BatchDefinition.ObjectSource objects = definition.objects();
        for (DataClass was : then.schema().classes()) {
            // A json param takes objects of a class that the flow doesn't name.
            if (!used.contains(was.name())
                    && (objects == null || !objects.classId().equals(was.id()))) continue;
            String change = change(was, now.same(was).orElse(null));
            if (change != null)
                throw Failure.conflict(
                        "%s since this batch started. Start a new batch for the remaining rows.".formatted(change));
        }
    }

    private static @Nullable String change(DataClass was, @Nullable DataClass is) {
        if (is == null) return "The class %s has been deleted".formatted(was.name());
        if (!is.name().equals(was.name())) return "The class %s has been renamed".formatted(was.name());
        for (Property before : was.definition().properties()) {
            Property after = is.counterpart(was, before).orElse(null);
            if (after == null && Named.find(is.allProperties(), before.name()).isEmpty())
                return "%s.%s has been removed".formatted(was.name(), before.name());
            if (after != null && !after.name().equals(before.name()))
                return "%s.%s has been renamed".formatted(was.name(), before.name());
            // A property gets a new id when its values are converted.
            if (after == null || !hasSameType(before, after))
                return "The type of %s.%s has been changed".formatted(was.name(), before.name());
        }
        for (Property after : is.definition().properties())
            if (after.gdpr() != null
                    && was.counterpart(is, after).map(Property::gdpr).isEmpty())
                return "%s.%s has been marked gdpr".formatted(was.name(), after.name());
        return null;
    }

    private static boolean hasSameType(Property before, Property after) {
        return before.type() == after.type()
                && before.list() == after.list()
                && Objects.equals(before.objectClass(), after.objectClass())
                && Objects.equals(before.scale(), after.scale())
                && after.values().containsAll(before.values());
    }
}
