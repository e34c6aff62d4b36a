package dev.sluice.ui.designer;

import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.MemoryRefusal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A draft as it is stored, and as it is on the screen, which is the same unless saving has failed. */
record OpenDraft(
        StoredFlow stored, CheckedFlow checked, @Nullable Failure notSaved) {
    static OpenDraft load(DraftEditor.Factory services, String flow) {
        return of(services.drafts().open(services.caller(), flow));
    }

    private static OpenDraft of(Drafts.Draft draft) {
        return new OpenDraft(draft.stored(), draft.checked(), null);
    }

    /** If saving fails, the edit stays on the screen, so that nothing typed is lost. */
    OpenDraft saving(JsonNode document, DraftEditor.Factory services) {
        try {
            return of(services.drafts().save(services.caller(), stored.name(), document, stored.revision()));
        } catch (RuntimeException e) {
            if (!(MemoryRefusal.asFailure(e) instanceof Failure) && !Database.isOutOfReach(e)) throw e;
            return new OpenDraft(
                    stored,
                    CheckedFlow.of(document, services.catalog().snapshot(), SchemaChanges.NONE, Optional.empty()),
                    MemoryRefusal.asFailure(e) instanceof Failure failure
                            ? failure
                            : new Failure(Failure.UNAVAILABLE, "The database can't be reached."));
        }
    }

    boolean isBehind(DraftEditor.Factory services) {
        StoredFlow now = services.drafts().get(services.caller(), stored.name());
        return !now.id().equals(stored.id()) || now.revision() != stored.revision();
    }
}
