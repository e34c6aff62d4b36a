package dev.sluice.data;

import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** What a rehearsal has staged. It also limits how often that is restored and copied, as that work can be quadratic. */
public final class StagedChanges {
    static final int MAX_OBJECTS = 10_000;
    private static final int MAX_RESTORED = 2_000_000;
    private static final int MAX_COPIED = 100_000;

    private final NetChanges changes = new NetChanges();
    private final AtomicLong restored = new AtomicLong();
    private final AtomicLong copied = new AtomicLong();

    public void add(Change change) {
        changes.add(change);
    }

    NetChanges changes() {
        return changes;
    }

    /** For a run that the rehearsal starts, which stores its own copy. */
    public List<Change> copyForChild() {
        List<Change> all = changes.list();
        if (copied.addAndGet(all.size()) > MAX_COPIED)
            throw Failure.limit("A rehearsal can hand at most %s to the runs that it starts, in all. Try it on fewer."
                    .formatted(Texts.count(MAX_COPIED, "staged object")));
        return all;
    }

    void noteRestored(int count) {
        if (restored.addAndGet(count) > MAX_RESTORED)
            throw Failure.limit(
                    "A rehearsal's reads and saves can go through at most %s in all. Try it on fewer, or save them together."
                            .formatted(Texts.count(MAX_RESTORED, "staged object")));
    }
}
