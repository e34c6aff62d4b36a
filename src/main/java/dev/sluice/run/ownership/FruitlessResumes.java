package dev.sluice.run.ownership;

import dev.sluice.flow.Event;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.JournalRows;
import dev.sluice.run.journal.StoredEntry;
import dev.sluice.value.memory.Memory;
import java.util.List;
import java.util.UUID;
import org.jooq.DSLContext;

/** How often a run has been resumed since it last got further. One that is resumed again and again may be what crashes its servers. */
final class FruitlessResumes {
    /** From here on it is resumed only while no other such run is. */
    static final int SUSPECT = 2;

    /** It fails then. */
    static final int MOST = 5;

    /** A larger entry is no resume. */
    private static final int SMALL = 2 << 10;

    private FruitlessResumes() {}

    /** Those before a server has handed it over don't count. */
    static int of(DSLContext sql, UUID run) {
        // It reads little, and must not wait.
        return Memory.uncounted(() -> of(new JournalRows(sql, run).smallEnd(), JournalReader.of(sql, run)));
    }

    private static int of(List<StoredEntry> end, JournalReader journal) {
        int resumes = 0;
        for (StoredEntry stored : end.reversed()) {
            // A note that is no event is from a run that has waited, or has changed something.
            if (!stored.isNote() || !stored.isEvent()) break;
            Entry entry = stored.length() > SMALL ? null : journal.decode(stored, Entry.class);
            if (entry != null && entry.is(Event.RunReleased.class)) break;
            if (entry != null && entry.is(Event.RunResumed.class)) resumes++;
        }
        return resumes;
    }
}
