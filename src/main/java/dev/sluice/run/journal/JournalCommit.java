package dev.sluice.run.journal;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.model.Usage;
import dev.sluice.value.Json;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/**
 * One row of a run's journal, on its way to the database.
 *
 * @param objects those that its entries have changed
 * @param summary set where the run's own row is to be written too
 */
record JournalCommit(
        UUID run,
        int seq,
        byte[] entries,
        Set<String> objects,
        @Nullable Summary summary) {
    private static final int LARGE = 256 << 10;
    private static final String APPEND = """
            insert into journal select run_id, seq, entries, objects::uuid[]
            from unnest(?::uuid[], ?::integer[], ?::bytea[], ?::text[]) as given(run_id, seq, entries, objects)""";
    private static final String SUMMARISE = """
            with appended as (%s)
            insert into runs (id, flow_id, action, user_id, parent, automation, conversation, private, status, termination_reasons, tags, tools,
                              usage, owner, ended_at, rehearsal, input, response, summary)
            select * from rows from (
                json_to_recordset(?::json) as (id uuid, flow uuid, action text, "user" uuid, parent uuid, automation uuid, conversation uuid, hidden boolean,
                    status text, reasons text[], tags text[], tools text[], usage jsonb, server bigint, ended timestamptz, rehearsal boolean, input text),
                unnest(?::bytea[]), unnest(?::bytea[]))
            on conflict (id) do update
            set status = excluded.status, termination_reasons = excluded.termination_reasons, tags = excluded.tags, tools = excluded.tools,
                usage = excluded.usage, owner = excluded.owner, ended_at = excluded.ended_at,
                response = excluded.response, summary = excluded.summary""".formatted(APPEND);

    /** What runs are searched by. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Columns(
            UUID id,
            UUID flow,
            String action,
            UUID user,
            @Nullable UUID parent,
            @Nullable UUID automation,
            @Nullable UUID conversation,
            boolean hidden,
            Run.Status status,
            List<String> reasons,
            @Nullable List<String> tags,
            @Nullable List<String> tools,
            @Nullable Map<String, Usage> usage,
            @Nullable Long server,
            @Nullable Instant ended,
            boolean rehearsal,
            @Nullable String input) {}

    record Summary(Columns columns, byte @Nullable [] response, byte[] run) {}

    /** A large one is stored by itself. */
    boolean isLarge() {
        return Stream.of(entries, summary == null ? null : summary.run(), summary == null ? null : summary.response())
                .anyMatch(bytes -> bytes != null && bytes.length > LARGE);
    }

    void store(DSLContext sql) {
        sql.connection(connection -> store(List.of(this), connection));
    }

    /** In one statement, and without jOOQ, which takes longer to bind this than PostgreSQL takes to run it. */
    static void store(List<JournalCommit> commits, Connection connection) throws SQLException {
        List<Summary> summaries = commits.stream()
                .map(JournalCommit::summary)
                .filter(Objects::nonNull)
                .toList();
        String text = summaries.isEmpty() ? APPEND : SUMMARISE;
        boolean isLarge = commits.getFirst().isLarge();
        try (PreparedStatement statement =
                connection.prepareStatement(isLarge ? text.replace("?::bytea[]", "array[?::bytea]") : text)) {
            // The driver copies a list of binary values twice, and sends a single one as it is.
            Function<Stream<byte @Nullable []>, @Nullable Object> binary =
                    all -> isLarge ? all.toArray()[0] : all.toArray(byte[][]::new);
            statement.setObject(
                    1, commits.stream().map(commit -> commit.run.toString()).toArray(String[]::new));
            statement.setObject(2, commits.stream().mapToInt(JournalCommit::seq).toArray());
            statement.setObject(3, binary.apply(commits.stream().map(JournalCommit::entries)));
            statement.setObject(
                    4,
                    commits.stream()
                            .map(commit ->
                                    commit.objects.isEmpty() ? null : "{" + String.join(",", commit.objects) + "}")
                            .toArray(String[]::new));
            if (!summaries.isEmpty()) {
                statement.setString(
                        5, Json.text(summaries.stream().map(Summary::columns).toList()));
                statement.setObject(6, binary.apply(summaries.stream().map(Summary::response)));
                statement.setObject(7, binary.apply(summaries.stream().map(Summary::run)));
            }
            statement.executeUpdate();
        }
    }
}
