package dev.sluice.data.postgres;

import static dev.sluice.server.jooq.Tables.FILES;
import static dev.sluice.server.jooq.Tables.PASSAGES;

import dev.sluice.data.Passage;
import dev.sluice.data.Passages;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.model.Embedding;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.filter.Filter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;

/** Searches the passages table, joined to the class's own so that the filters apply. */
final class PostgresPassages implements Passages {
    private static final int CANDIDATES = 30;

    /** How many passages are picked by the signs of their vectors, before the whole vectors are compared. */
    private static final int SHORTLIST = 300;

    /** The usual constant of reciprocal rank fusion. */
    private static final int FUSION = 60;

    private static final int MAX_SKIPPED = 100;

    private final DSLContext sql;
    private final DataClass dataClass;
    private final ObjectSql row;
    private final Condition allowed;

    PostgresPassages(DSLContext sql, DataClass dataClass, ObjectSql row, Filter filter) {
        this.sql = sql;
        this.dataClass = dataClass;
        this.row = row;
        allowed = row.readableAnd(filter);
    }

    @Override
    public DataClass dataClass() {
        return dataClass;
    }

    private Table<?> files() {
        return FILES.join(row.from())
                .on(row.column(ObjectClass.ID).eq(FILES.OBJECT_ID), FILES.CLASS_ID.eq(dataClass.id()), allowed);
    }

    private Table<?> passages() {
        return files().join(PASSAGES).on(PASSAGES.FILE_ID.eq(FILES.ID));
    }

    @Override
    public int notIndexed() {
        return sql.fetchCount(files(), DSL.not(DSL.condition(FILES.INDEXED)), FILES.OBJECT_ID.isNotNull());
    }

    @Override
    public List<Passage> best(String question, Optional<Embedding> embedding, int limit) {
        Map<Long, Double> scores = new LinkedHashMap<>();
        for (List<Long> ranking :
                List.of(byWords(question), embedding.map(this::byEmbedding).orElse(List.of())))
            for (int rank = 0; rank < ranking.size(); rank++)
                scores.merge(ranking.get(rank), 1.0 / (FUSION + rank + 1), Double::sum);
        List<Long> best = scores.entrySet().stream()
                .sorted(Map.Entry.<Long, Double>comparingByValue().reversed())
                .limit(limit)
                .map(Map.Entry::getKey)
                .toList();
        Map<Long, Passage> found = sql.select(PASSAGES.ID, name(), FILES.OBJECT_ID, PASSAGES.PAGE, PASSAGES.TEXT)
                .from(passages())
                .where(PASSAGES.ID.in(best))
                .fetchMap(PASSAGES.ID, one -> new Passage(one.value2(), one.value3(), one.value4(), one.value5()));
        return best.stream().flatMap(id -> Stream.ofNullable(found.get(id))).toList();
    }

    /**
     * Any of the words is a match, and a rare one counts for more, as in BM25. PostgreSQL's own rank knows only how often a
     * passage has a word. Rarity is among the caller's files, so that the order tells nothing of others.
     */
    private List<Long> byWords(String question) {
        return sql.resultQuery(
                        """
                        with terms as materialized (
                            select quote_literal(lexeme)::tsquery as term, case when starts_with(lexeme, {1}) then 0.5 else 1 end as weight
                            from unnest({0})),
                        hits as (
                            select passages.id, weight * ts_rank(passages.words, term) as rank,
                                   count(*) over (partition by term) as having_it, count(*) over () as in_all
                            from ({2}) as passages join terms on passages.words @@ term)
                        select id from hits group by id order by sum(rank * ln(1 + in_all / (having_it + 0.5))) desc, id limit {3}""",
                        SearchTerms.of(question),
                        DSL.val(SearchTerms.ROUGH),
                        DSL.select(PASSAGES.ID, PASSAGES.WORDS).from(passages()),
                        DSL.val(CANDIDATES))
                .fetch(0, Long.class);
    }

    private List<Long> byEmbedding(Embedding question) {
        return sql
                .select(PASSAGES.ID, PASSAGES.EMBEDDING)
                .from(PASSAGES)
                .where(PASSAGES.ID.in(DSL.select(PASSAGES.ID)
                        .from(passages())
                        .where(
                                PASSAGES.EMBEDDED_BY.eq(question.model()),
                                DSL.condition("length(passages.signs) = {0}", DSL.val(question.vector().length)))
                        .orderBy(
                                DSL.field("bit_count(passages.signs # cast({0} as varbit))", DSL.val(question.signs())))
                        .limit(SHORTLIST)))
                .fetch(one -> Map.entry(one.value1(), question.similarity(one.value2())))
                .stream()
                .sorted(Map.Entry.<Long, Double>comparingByValue().reversed())
                .limit(CANDIDATES)
                .map(Map.Entry::getKey)
                .toList();
    }

    @Override
    public Passage.Whole page(UUID file, int page) {
        var lastPage = DSL.select(DSL.max(PASSAGES.PAGE)).from(PASSAGES).where(PASSAGES.FILE_ID.eq(FILES.ID));
        var found = sql.select(name(), FILES.INDEXED, FILES.TROUBLE, DSL.field(lastPage))
                .from(files())
                .where(FILES.OBJECT_ID.eq(file))
                .fetchOptional()
                .orElseThrow(() -> Failure.notFound("file with the id", file));
        if (!found.value2()) throw Failure.conflict("%s has not been indexed yet.".formatted(found.value1()));
        if (found.value3() != null)
            throw Failure.validation("%s can't be read. %s".formatted(found.value1(), found.value3()));
        if (page > found.value4())
            throw Failure.validation("%s has only %s.".formatted(found.value1(), Texts.count(found.value4(), "page")));
        List<String> texts = sql.select(PASSAGES.TEXT)
                .from(passages())
                .where(FILES.OBJECT_ID.eq(file), PASSAGES.PAGE.eq(page))
                .orderBy(PASSAGES.ID)
                .fetch(PASSAGES.TEXT);
        return new Passage.Whole(found.value1(), page, found.value4(), String.join("\n\n", texts));
    }

    @Override
    public Indexing progress(String embeddedBy) {
        List<Indexing.Skipped> skipped = sql.select(name(), FILES.TROUBLE)
                .from(files())
                .where(FILES.TROUBLE.isNotNull())
                .orderBy(name())
                .limit(MAX_SKIPPED)
                .fetch(one -> new Indexing.Skipped(one.value1(), one.value2()));
        var files = sql.select(DSL.count(), DSL.count().filterWhere(FILES.INDEXED), DSL.count(FILES.TROUBLE))
                .from(files())
                .fetchSingle();
        Condition embedded = PASSAGES.EMBEDDED_BY.eq(embeddedBy).and(PASSAGES.EMBEDDING.isNotNull());
        var passages = sql.select(DSL.count(), DSL.count().filterWhere(embedded))
                .from(passages())
                .fetchSingle();
        int indexed = files.value2() - files.value3();
        int waiting = files.value1() - files.value2();
        return new Indexing(files.value1(), indexed, waiting, skipped, passages.value1(), passages.value2());
    }

    private Field<String> name() {
        return row.column(ObjectClass.FILE_NAME).coerce(String.class);
    }
}
