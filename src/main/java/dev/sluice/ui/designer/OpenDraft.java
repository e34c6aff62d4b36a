package dev.sluice.ui.designer;

import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.store.Database;
import dev.sluice.ui.kit.Backend;
import dev.sluice.value.Failure;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A draft as it is stored, and as it is on the screen, which is the same unless saving has failed. */
record OpenDraft(
        StoredFlow stored, CheckedFlow checked, @Nullable Failure notSaved) {
    static OpenDraft load(Backend backend, String flow) {
        return of(backend.drafts().open(backend.caller(), flow));
    }

    private static OpenDraft of(Drafts.Draft draft) {
        return new OpenDraft(draft.stored(), draft.checked(), null);
    }

    /** If saving fails, the edit stays on the screen, so that nothing typed is lost. */
    OpenDraft saving(JsonNode document, Backend backend) {
        try {
            return of(backend.drafts().save(backend.caller(), stored.name(), document, stored.revision()));
        } catch (RuntimeException e) {
            if (!(e instanceof Failure) && !Database.isOutOfReach(e)) throw e;
            return new OpenDraft(
                    stored,
                    CheckedFlow.of(document, backend.snapshot(), SchemaChanges.NONE, Optional.empty()),
                    e instanceof Failure failure
                            ? failure
                            : new Failure(Failure.UNAVAILABLE, "The database can't be reached."));
        }
    }

    boolean isBehind(Backend backend) {
        return backend.drafts().get(backend.caller(), stored.name()).revision() != stored.revision();
    }
}
