package dev.sluice.run.ownership;

import dev.sluice.flow.Event;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.JournalRows;
import dev.sluice.run.journal.StoredEntry;
import dev.sluice.value.memory.Memory;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jooq.DSLContext;

/** How often a run has been resumed since it last got further. One that is resumed again and again may be what crashes its servers. */
final class FruitlessResumes {
    /** From here on it is resumed only while no other such run is. */
    static final int SUSPECT = 2;

    /** It fails then. */
    static final int MOST = 5;

    /** A larger entry is no resume and no beginning of a sleep. */
    private static final int SMALL = 2 << 10;

    private FruitlessResumes() {}

    /** Resumes during a sleep don't count, and neither do those before a server has handed it over. */
    static int of(DSLContext sql, UUID run) {
        // It reads little, and must not wait.
        return Memory.uncounted(() -> of(new JournalRows(sql, run).smallEnd(), JournalReader.of(sql, run)));
    }

    private static int of(List<StoredEntry> end, JournalReader journal) {
        List<Instant> resumes = new ArrayList<>();
        for (StoredEntry stored : end.reversed()) {
            Entry entry = stored.length() > SMALL ? null : journal.decode(stored, Entry.class);
            if (entry != null && entry.is(Event.RunResumed.class)) resumes.add(entry.at());
            if (entry != null && entry.step().endsWith(".until") && entry.error() == null && entry.stop() == null)
                resumes.removeIf(entry.outcome(Instant.class)::isAfter);
            if (!stored.isNote() || (entry != null && entry.is(Event.RunReleased.class))) break;
        }
        return resumes.size();
    }
}
