package dev.sluice.nodes.agent.tool.file;

import dev.sluice.value.Failure;
import java.util.HashSet;
import java.util.Set;

/**
 * What one agent run may do with files, over all of its file tools. Each count is checked inside a verb and raised from
 * what the verb returns, so a resumed run arrives at the same counts.
 */
public final class FileBudget {
    public static final int MAX_CREATED = 25;
    private static final long MB = 1 << 20;

    /** One limit, and how much of it is used. */
    static final class Limit {
        private final long max;
        private final String description;
        private long used;

        private Limit(long max, String description) {
            this.max = max;
            this.description = description;
        }

        void require(long more) {
            if (used + more > max)
                throw Failure.limit("This would pass the limit of %s in one run.".formatted(description));
        }

        void use(long more) {
            used += more;
        }
    }

    final Limit filesCreated = new Limit(MAX_CREATED, MAX_CREATED + " files created");
    final Limit bytesWritten = new Limit(8 * MB, "8 MB written");
    final Limit filesPersisted = new Limit(60, "60 files persisted");
    final Limit bytesPersisted = new Limit(32 * MB, "32 MB persisted");
    final Limit bytesOpened = new Limit(10 * MB, "10 MB opened");
    final Set<String> created = new HashSet<>();

    void requireRoomToWrite(long bytes) {
        if (bytes > MB) throw Failure.limit("This would pass the limit of 1 MB a file. Write less, or several files.");
        bytesWritten.require(bytes);
    }
}
