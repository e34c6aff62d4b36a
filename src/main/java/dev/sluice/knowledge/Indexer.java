package dev.sluice.knowledge;

import static dev.sluice.server.jooq.Tables.FILES;
import static dev.sluice.server.jooq.Tables.PASSAGES;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.FileContent;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.postgres.SearchTerms;
import dev.sluice.data.postgres.StoredBytes;
import dev.sluice.data.postgres.Tables;
import dev.sluice.data.text.PassageSplitter;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.setting.SearchesFiles;
import dev.sluice.model.Embedding;
import dev.sluice.model.Embeddings;
import dev.sluice.model.Model;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryRefusal;
import dev.sluice.value.shape.Shapes;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Cuts the files of the classes that agents search into passages, and has those embedded if a model is connected for that. */
@Component
final class Indexer implements AutoCloseable {
    private static final int FILES_AT_A_TIME = 20;
    private static final Condition NOT_INDEXED = DSL.not(DSL.condition(FILES.INDEXED));
    private static final int MANY_PASSAGES = 1_000;
    private static final int PASSAGES_AT_A_TIME = 32;
    private static final Duration EMBEDDING_TIME = Duration.ofMinutes(1);

    /** A platform thread, as reading a PDF on a virtual one would hold up runs. */
    private final ExecutorService reader = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().daemon().name("indexer").factory());

    private final Set<String> busy = ConcurrentHashMap.newKeySet();

    /** The classes that a draft or a person has searched lately, by id. */
    private final Cache<String, DataClass> requested =
            Caffeine.newBuilder().expireAfterWrite(Duration.ofHours(1)).build();

    private final Database database;
    private final Catalog catalog;
    private final Embeddings embeddings;
    private volatile Map.Entry<Long, List<DataClass>> published = Map.entry(-1L, List.of());
    private volatile @Nullable String trouble;

    /** Used only on the reader's thread. */
    private long notAnalysed;

    Indexer(Database database, Catalog catalog, Embeddings embeddings, PeriodicTasks periodicTasks) {
        this.database = database;
        this.catalog = catalog;
        this.embeddings = embeddings;
        periodicTasks.every(
                Duration.ofSeconds(5), "index files", () -> toIndex().forEach(this::start));
        periodicTasks.every(Duration.ofSeconds(1), "embed passages", this::embed);
    }

    static Optional<Model> embeddingsModel(CatalogSnapshot snapshot) {
        return snapshot.models().values().stream()
                .filter(model -> model.tags().contains(Embeddings.TAG)
                        && model.provider().isOpenAi())
                .findFirst()
                .flatMap(model -> snapshot.model(model.name()));
    }

    /** Whether a published agent searches it. */
    boolean isInUse(DataClass dataClass) {
        return inUse().stream().anyMatch(one -> one.id().equals(dataClass.id()));
    }

    /** Why the embeddings model last failed here, if it has not worked since. */
    Optional<String> trouble() {
        return Optional.ofNullable(trouble);
    }

    private List<DataClass> inUse() {
        CatalogSnapshot snapshot = catalog.snapshot();
        if (published.getKey() == snapshot.revision()) return published.getValue();
        List<DataClass> searched = snapshot.flows().values().stream()
                .flatMap(version -> Shapes.all(SearchesFiles.class, version.flow()))
                .flatMap(tool -> snapshot.schema().find(tool.objectClass().name()).stream())
                .distinct()
                .toList();
        published = Map.entry(snapshot.revision(), searched);
        return searched;
    }

    private Collection<DataClass> toIndex() {
        Map<String, DataClass> all = new HashMap<>(requested.asMap());
        inUse().forEach(dataClass -> all.put(dataClass.id(), dataClass));
        return all.values();
    }

    /** Has the class's files indexed for the next hour. */
    void request(DataClass dataClass, boolean atOnce) {
        requested.put(dataClass.id(), dataClass);
        if (atOnce) start(dataClass);
    }

    /** A few files at a time, so that one large class doesn't keep the others waiting. */
    private void start(DataClass dataClass) {
        if (reader.isShutdown() || !busy.add(dataClass.id())) return;
        reader.execute(() -> PeriodicTasks.runLoggingFailure("index the files of " + dataClass.name(), () -> {
            List<UUID> some;
            try {
                some = database.sql()
                        .select(FILES.ID)
                        .from(FILES)
                        .where(FILES.CLASS_ID.eq(dataClass.id()), FILES.OBJECT_ID.isNotNull(), NOT_INDEXED)
                        .limit(FILES_AT_A_TIME)
                        .fetch(FILES.ID);
                for (UUID file : some) Memory.asTask(() -> index(dataClass, file));
            } finally {
                busy.remove(dataClass.id());
            }
            if (some.size() == FILES_AT_A_TIME) start(dataClass);
        }));
    }

    private void index(DataClass dataClass, UUID file) {
        database.sql()
                .fetchOptional(
                        "select t.name, t.\"mimeType\", octet_length(f.content) from files f join {0} t on t.id = f.object_id where f.id = {1} and not f.indexed",
                        Tables.name(dataClass), DSL.val(file))
                .map(row -> new FileContent(
                        row.get(0, String.class),
                        row.get(1, String.class),
                        new StoredBytes(database.sql(), file, row.get(2, Long.class))))
                .ifPresent(content -> {
                    List<PassageSplitter.Chunk> chunks;
                    try {
                        chunks = PassageSplitter.of(content);
                    } catch (RuntimeException unreadable) {
                        // These pass, so the file is tried again.
                        if (Database.isOutOfReach(unreadable)
                                || (unreadable instanceof MemoryRefusal refusal && !refusal.isTooLarge()))
                            throw unreadable;
                        // However a parser fails, the file is marked, so that it is not tried again.
                        markUnread(
                                file,
                                MemoryRefusal.asFailure(unreadable) instanceof Failure failure
                                        ? failure
                                        : Failure.validation("It is damaged, so it can't be opened."));
                        return;
                    }
                    String title = content.name().replaceFirst("\\.\\w+$", "");
                    database.transaction(sql -> {
                        boolean isFirst = markIndexed(sql, file, null);
                        if (isFirst) replacePassages(sql, dataClass, file, title, chunks);
                        return isFirst;
                    });
                });
    }

    /** The passages that an earlier release made of it stay, as nothing takes their place. Of a damaged file, the garbled ones go. */
    private void markUnread(UUID file, Failure why) {
        database.transaction(sql -> {
            boolean isFirst = markIndexed(sql, file, why.inWords());
            if (isFirst && why.code().equals(Failure.VALIDATION))
                sql.deleteFrom(PASSAGES)
                        .where(PASSAGES.FILE_ID.eq(file), PASSAGES.TEXT.contains("\uFFFD"))
                        .execute();
            return isFirst;
        });
    }

    /** False if another server was first. */
    private static boolean markIndexed(DSLContext sql, UUID file, @Nullable String trouble) {
        return sql.update(FILES)
                        .set(FILES.INDEXED, true)
                        .set(FILES.TROUBLE, trouble)
                        .where(FILES.ID.eq(file), NOT_INDEXED)
                        .execute()
                > 0;
    }

    /** A file has passages already if an upgrade has it indexed again. Those that are the same keep their vectors, which cost money. */
    private void replacePassages(
            DSLContext sql, DataClass dataClass, UUID file, String title, List<PassageSplitter.Chunk> chunks) {
        Long lastOld = sql.select(DSL.max(PASSAGES.ID))
                .from(PASSAGES)
                .where(PASSAGES.FILE_ID.eq(file))
                .fetchSingle()
                .value1();
        sql.batched(batch -> chunks.forEach(chunk -> batch.dsl()
                .execute(
                        "insert into passages (file_id, class_id, page, heading, text, words) values ({0}, {1}, {2}, {3}, {4}, {5})",
                        DSL.val(file),
                        DSL.val(dataClass.id()),
                        DSL.val(chunk.page()),
                        DSL.val(chunk.heading()),
                        DSL.val(chunk.text()),
                        SearchTerms.of("%s %s %s".formatted(title, chunk.heading(), chunk.text())))));
        if (lastOld != null) sql.execute("""
                    with replaced as (delete from passages where file_id = {0} and id <= {1} returning *)
                    update passages p set embedded_by = r.embedded_by, embedding = r.embedding, signs = r.signs
                    from replaced r where p.file_id = {0} and p.id > {1} and p.heading = r.heading and p.text = r.text""", DSL.val(file), DSL.val(lastOld));
        analyseIfOutdated(sql, chunks.size());
    }

    /** PostgreSQL takes a minute to notice new rows, and until then compares each word of a question with each passage. */
    private void analyseIfOutdated(DSLContext transaction, int added) {
        notAnalysed += added;
        if (notAnalysed < MANY_PASSAGES) return;
        long known = transaction
                .fetchSingle("select reltuples::bigint from pg_class where oid = 'passages'::regclass")
                .get(0, Long.class);
        if (notAnalysed < known / 2) return;
        transaction.execute("analyze passages, files");
        notAnalysed = 0;
    }

    private void embed() {
        Model model = embeddingsModel(catalog.snapshot()).orElse(null);
        if (model == null) return;
        try {
            for (boolean more = true; more; ) {
                more = false;
                try (var _ = Memory.scope()) {
                    for (DataClass dataClass : toIndex()) more |= embedSome(dataClass, model);
                }
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean embedSome(DataClass dataClass, Model model) throws InterruptedException {
        String space = Embeddings.vectorSpaceOf(model);
        OffsetDateTime now = OffsetDateTime.now(ZoneOffset.UTC);
        var claimed = database.sql()
                .update(PASSAGES)
                .set(PASSAGES.EMBED_AT, now.plus(EMBEDDING_TIME))
                .where(PASSAGES.ID.in(DSL.select(PASSAGES.ID)
                        .from(PASSAGES)
                        // As two ranges, which the index can serve.
                        .where(
                                PASSAGES.CLASS_ID.eq(dataClass.id()),
                                PASSAGES.EMBEDDED_BY.lt(space).or(PASSAGES.EMBEDDED_BY.gt(space)),
                                PASSAGES.EMBED_AT.le(now))
                        .limit(PASSAGES_AT_A_TIME)
                        .forUpdate()
                        .skipLocked()))
                .returningResult(PASSAGES.ID, PASSAGES.HEADING, PASSAGES.TEXT)
                .fetch();
        if (claimed.isEmpty()) return false;
        try {
            List<Embedding> vectors = embeddings
                    .of(model, claimed.map(row -> (row.value2() + "\n" + row.value3()).strip()), EMBEDDING_TIME)
                    .vectors();
            String update =
                    "update passages set embedded_by = ?, embedding = ?, signs = ?::varbit, embed_at = now() where id = ?";
            database.sql().batched(batch -> {
                for (int i = 0; i < claimed.size(); i++) {
                    Embedding vector = vectors.get(i);
                    long id = claimed.get(i).value1();
                    batch.dsl().execute(update, space, vector.bytes(), vector.signs(), id);
                }
            });
            trouble = null;
            return true;
        } catch (Failure failure) {
            trouble = failure.inWords();
            return false;
        }
    }

    @Override
    public void close() {
        reader.shutdown();
    }
}
