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
    static final class Allowance {
        private final long most;
        private final String words;
        private long used;

        private Allowance(long most, String words) {
            this.most = most;
            this.words = words;
        }

        void require(long more) {
            if (used + more > most) throw Failure.limit("This would pass the limit of %s in one run.".formatted(words));
        }

        void use(long more) {
            used += more;
        }
    }

    final Allowance filesCreated = new Allowance(MAX_CREATED, MAX_CREATED + " files created");
    final Allowance bytesWritten = new Allowance(8 * MB, "8 MB written");
    final Allowance filesPersisted = new Allowance(60, "60 files persisted");
    final Allowance bytesPersisted = new Allowance(32 * MB, "32 MB persisted");
    final Allowance bytesOpened = new Allowance(10 * MB, "10 MB opened");
    final Set<String> created = new HashSet<>();

    void requireRoomToWrite(long bytes) {
        if (bytes > MB) throw Failure.limit("This would pass the limit of 1 MB a file. Write less, or several files.");
        bytesWritten.require(bytes);
    }
}
