package dev.sluice.run.engine;

import dev.sluice.run.journal.Run;
import java.util.UUID;
import org.jooq.DSLContext;

/** Looks after the automations whose runs have no caller. */
public interface Supervisor {
    enum Verdict {
        START,
        /** The run stays queued, and gets another task when that changes. */
        HOLD,
        SKIP
    }

    /** On a queued run that has not begun. */
    Verdict verdict(UUID automation);

    /** In the transaction that ends the run. */
    void ended(DSLContext transaction, UUID automation, Run run);
}
