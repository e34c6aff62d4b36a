package dev.sluice.effect;

import static dev.sluice.server.jooq.Tables.FILES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.flow.Restart;
import dev.sluice.flow.RunOrigin;
import dev.sluice.script.Tar;
import dev.sluice.server.Database;
import dev.sluice.server.FileRows;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.server.SizedReads;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.LastingMemory;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryBudget;
import dev.sluice.value.memory.Spool;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Keeps what agents' programs leave behind: for a saved conversation until it is deleted, and otherwise for the run. */
@Component
public class WorkingFolders {
    private final Database database;
    private final Cache<UUID, byte[]> incognito = Caffeine.newBuilder()
            .maximumWeight(MemoryBudget.HEAP.capacity() / 8)
            .weigher((UUID _, byte[] archive) -> archive.length)
            .expireAfterAccess(Duration.ofHours(1))
            .build();

    private final LastingMemory memory = MemoryBudget.HEAP.lasting();

    WorkingFolders(Database database, PeriodicTasks periodicTasks) {
        this.database = database;
        periodicTasks.every(Duration.ofSeconds(1), "count incognito chats' working folders", () -> {
            incognito.cleanUp();
            memory.resize(
                    incognito.policy().eviction().orElseThrow().weightedSize().orElse(0));
        });
    }

    /** One agent's. A rehearsal starts from its conversation's, and changes only its own copy. */
    final class Folder {
        private final UUID run;
        private final RunOrigin origin;
        private final String agent;

        Folder(UUID run, RunOrigin origin, String agent) {
            this.run = run;
            this.origin = origin;
            this.agent = agent;
        }

        private UUID id(@Nullable UUID conversation) {
            return UUID.nameUUIDFromBytes((requireNonNullElse(conversation, run) + agent).getBytes(UTF_8));
        }

        /** A restarted run goes on with the files of the run that it comes from. */
        private Stream<UUID> ofEarlierRuns() {
            Restart restart = origin.restart();
            return restart == null
                    ? Stream.empty()
                    : Stream.of(origin.parent(), restart.seed()).map(this::id);
        }

        Map<String, Bytes> read() {
            // In one statement, as another run of the conversation may replace it between two pieces.
            Function<UUID, Optional<byte[]>> find = id -> !origin.mode().isStored()
                    ? Optional.ofNullable(incognito.getIfPresent(id))
                    : SizedReads.fetch(
                                    database.sql(),
                                    DSL.select(FILES.CONTENT).from(FILES).where(FILES.ID.eq(id)),
                                    row -> row.value1())
                            .stream()
                            .findFirst();
            var files = new Spool();
            return Memory.scoped(() -> find.apply(id(origin.liveConversation()))
                    .or(() -> find.apply(id(origin.conversation())))
                    .or(() -> ofEarlierRuns()
                            .flatMap(id -> find.apply(id).stream())
                            .findFirst())
                    .map(archive -> Tar.unpack(Bytes.of(archive), files))
                    .orElse(Map.of()));
        }

        /** Gives the write, for the transaction that records the call, so that a server which has lost the run can't make it. */
        Consumer<DSLContext> replacing(Map<String, Bytes> files) {
            UUID id = id(origin.liveConversation());
            Bytes archive = Tar.pack(files);
            if (origin.mode().isStored())
                return transaction -> FileRows.put(transaction, id, run, origin.liveConversation(), archive);
            byte[] loaded = archive.load();
            return _ -> incognito.put(id, loaded);
        }
    }

    Folder of(UUID run, RunOrigin origin, String agent) {
        return new Folder(run, origin, agent);
    }
}
