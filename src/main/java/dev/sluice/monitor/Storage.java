package dev.sluice.monitor;

import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.data.classes.DataClass;
import dev.sluice.notification.Notifications;
import dev.sluice.server.Database;
import dev.sluice.server.DatabaseDisk;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.server.Settings;
import dev.sluice.value.Texts;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/** What takes the database's space, and how much is left. It tells the admins before the disk is full. */
@org.springframework.stereotype.Service
public class Storage {
    private static final int MAX_LINES = 20;

    /** Of a larger journal table, about this many pages are looked at. */
    private static final int SAMPLED_PAGES = 5_000;

    private static final long GB = 1L << 30;
    private static final String OTHER = "Everything else";

    /** By table. Those of the classes are in a schema of their own. */
    private static final Map<String, String> KINDS = Stream.of(
                    "Runs and their logs: runs journal history_messages history_ranges workers approvals batches batch_rows idempotency_keys used_signatures",
                    "Files: files",
                    "Conversations: conversations messages shares",
                    "Knowledge, memory and skills: passages memories memory_versions skills skill_texts",
                    "Flows and their tests: flows flow_versions flow_tests libraries evaluations")
            .map(line -> line.split(": ", 2))
            .flatMap(kind -> Texts.words(kind[1]).stream().map(table -> Map.entry(table, kind[0])))
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));

    public record Use(String name, long bytes) {}

    /**
     * @param disk null if it is not known
     * @param kinds they add up to {@code bytes}
     * @param flows the logs of their runs, estimated from a sample if there are many
     */
    public record Report(
            long bytes,
            DatabaseDisk.@Nullable Space disk,
            boolean low,
            int keepRunsDays,
            List<Use> kinds,
            List<Use> flows,
            List<Use> classes) {}

    private final Database database;
    private final Settings settings;
    private final Catalog catalog;
    private final Drafts drafts;
    private final Notifications notifications;

    Storage(
            Database database,
            Settings settings,
            Catalog catalog,
            Drafts drafts,
            Notifications notifications,
            PeriodicTasks periodicTasks) {
        this.database = database;
        this.settings = settings;
        this.catalog = catalog;
        this.drafts = drafts;
        this.notifications = notifications;
        periodicTasks.every(Duration.ofSeconds(10), "look at the free space", () -> space().ifPresent(this::warnIfLow));
        periodicTasks.every(
                Duration.ofSeconds(2),
                "look for room on the disk",
                () -> database.disk().tryAgain(database.sql()));
    }

    private Optional<DatabaseDisk.Space> space() {
        long stated = settings.databaseDiskGb() * GB;
        return stated == 0
                ? database.disk().space()
                : Optional.of(new DatabaseDisk.Space(stated, Math.max(0, stated - size())));
    }

    private long size() {
        return database.sql()
                .fetchSingle("select pg_database_size(current_database())")
                .get(0, Long.class);
    }

    /** A tenth of the disk, within bounds: a small disk fills quickly, and a tenth of a large one is plenty. */
    private static long lowAt(DatabaseDisk.Space space) {
        return Math.min(space.total() / 2, Math.clamp(space.total() / 10, GB, 20 * GB));
    }

    /** Once a day at each of two levels. */
    void warnIfLow(DatabaseDisk.Space space) {
        if (space.free() >= lowAt(space)) return;
        boolean isUrgent = space.free() < lowAt(space) / 5;
        notifications.tellAdminsOnce(
                isUrgent ? "The database's disk is nearly full" : "The database's disk is filling up",
                "On %s, less than %s of %s was free. When it is full, nothing can be saved and runs stand still. Make room on the disk, or lower SLUICE_KEEP_RUNS_DAYS."
                        .formatted(
                                java.time.LocalDate.now(java.time.ZoneOffset.UTC),
                                Texts.bytes(lowAt(space) / (isUrgent ? 5 : 1)),
                                Texts.bytes(space.total())),
                "settings?tab=storage");
    }

    public Report report(User caller) {
        caller.requireAdmin("see what takes the space");
        Map<String, String> classNames = catalog.snapshot().schema().classes().stream()
                .collect(Collectors.toMap(DataClass::id, DataClass::name));
        Map<String, Long> kinds = new HashMap<>();
        Map<String, Long> classes = new HashMap<>();
        for (var table : database.sql().fetch("""
                select relname::text, relnamespace = 'objects'::regnamespace, coalesce(pg_total_relation_size(oid), 0) from pg_class
                where relkind = 'r' and relnamespace in (current_schema()::regnamespace, 'objects'::regnamespace)""")) {
            String name = table.get(0, String.class);
            long bytes = table.get(2, Long.class);
            boolean isClass = table.get(1, Boolean.class);
            if (isClass) classes.put(classNames.getOrDefault(name, name), bytes);
            if (isClass || KINDS.containsKey(name))
                kinds.merge(isClass ? "Objects" : KINDS.get(name), bytes, Long::sum);
        }
        database.sql()
                .fetch("select class_id, sum(pg_column_size(content)) from files where class_id is not null group by 1")
                .forEach(row -> Optional.ofNullable(classNames.get(row.get(0, String.class)))
                        .ifPresent(name -> classes.merge(name, row.get(1, Long.class), Long::sum)));
        long known = kinds.values().stream().mapToLong(Long::longValue).sum();
        long all = Math.max(known, size());
        kinds.put(OTHER, all - known);
        Optional<DatabaseDisk.Space> space = space();
        return new Report(
                all,
                space.orElse(null),
                database.disk().isFull()
                        || space.filter(disk -> disk.free() < lowAt(disk)).isPresent(),
                settings.keepRunsDays(),
                largest(kinds),
                largest(logsByFlow()),
                largest(classes));
    }

    private Map<String, Long> logsByFlow() {
        DSLContext sql = database.sql();
        long pages = sql.fetchSingle("select pg_relation_size('journal') / current_setting('block_size')::bigint")
                .get(0, Long.class);
        double share = Math.min(1, (double) SAMPLED_PAGES / Math.max(1, pages));
        Map<UUID, Drafts.FlowSummary> flows = drafts.summaries();
        Map<String, Long> bytes = new HashMap<>();
        sql.fetch("""
                select (select flow_id from runs where id = run_id), sum(pg_column_size(entries))
                from journal tablesample system (?) group by 1""", (float) (100 * share))
                .forEach(row -> bytes.merge(
                        Optional.ofNullable(flows.get(row.get(0, UUID.class)))
                                .map(Drafts.FlowSummary::name)
                                .orElse("(deleted flows)"),
                        Math.round(row.get(1, Long.class) / share),
                        Long::sum));
        return bytes;
    }

    private static List<Use> largest(Map<String, Long> bytes) {
        return bytes.entrySet().stream()
                .map(one -> new Use(one.getKey(), one.getValue()))
                .sorted(Comparator.comparingLong(Use::bytes).reversed().thenComparing(Use::name))
                .limit(MAX_LINES)
                .toList();
    }
}
