package dev.sluice.data.external;

import dev.sluice.data.DataStore;
import dev.sluice.data.Query;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.sql.Sql;
import dev.sluice.server.SizedReads;
import dev.sluice.value.Page;
import dev.sluice.value.memory.Memory;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** One query's objects. Most are few, and take one statement. Others are measured first, so that no connection is held while their memory is waited for. */
final class PageRead {
    private static final int FEW = Page.MAX_SIZE + 1;

    private final ExternalReads reads;
    private final Query query;
    private final RowSql row;
    private final RowOrder order;
    private final Sql where;

    /** Of the rows that were read last. */
    private long bytes;

    PageRead(ExternalReads reads, Query query, DataStore.ReadFilters readable) {
        this.reads = reads;
        this.query = query;
        row = reads.row(query.from(), readable);
        order = new RowOrder(row, query.sort());
        JsonNode after = query.after();
        where = RowSql.and(List.of(
                row.readableAnd(query.filter()),
                after == null ? RowSql.TRUE : row.key().isAfter(ObjectClass.idOf(after))));
    }

    List<JsonNode> objects() {
        Optional<List<JsonNode>> few = Optional.empty();
        if (order.isQuickerWithoutUnset() && query.limit() <= FEW)
            few = few(true).filter(set -> set.size() == query.limit());
        few = few.or(() -> few(false).filter(found -> found.size() < FEW || query.limit() == FEW));
        if (few.isEmpty()) return many();
        Memory.take(bytes);
        return few.get();
    }

    /** Nothing if they are too large to be taken in before their memory is. */
    private Optional<List<JsonNode>> few(boolean withoutUnset) {
        return reads.explained(row, () -> {
            try {
                return read(Math.min(query.limit(), FEW), withoutUnset, false, SizedReads.SENT_AT_ONCE);
            } catch (SQLException e) {
                if (DatabaseErrors.wasTooLarge(e)) return Optional.empty();
                throw e;
            }
        });
    }

    private List<JsonNode> many() {
        RowReader reader = reader();
        Sql lengths = Sql.format(
                "select * from ({}) l limit %d offset %d".formatted(query.limit(), query.offset()),
                row.select(Sql.format("{} as b", reader.textLength()), where));
        long expected = reads.query(
                row,
                Sql.format("select {} from ({}) m", reader.bytesOfAll(), lengths),
                false,
                found -> found.next() ? Math.max(1, found.getLong(1)) : 1);
        Memory.take(expected);
        // The measure was of other rows if there is a sort, or someone has changed them since.
        for (long taken = expected; ; taken *= 2) {
            if (taken > (2L * SizedReads.MAX_MB) << 20) throw SizedReads.tooLarge();
            long most = taken + SizedReads.SENT_AT_ONCE;
            Optional<List<JsonNode>> all = reads.explained(row, () -> read(query.limit(), false, true, most));
            if (all.isPresent()) {
                if (bytes > taken) Memory.take(bytes - taken);
                else Memory.give(taken - bytes);
                return all.get();
            }
            Memory.take(taken);
        }
    }

    private RowReader reader() {
        return reads.reader(row, row.grantedProperties().tests());
    }

    /** Nothing once they take more than that many bytes. */
    private Optional<List<JsonNode>> read(int limit, boolean withoutUnset, boolean isLong, long most)
            throws SQLException {
        RowReader reader = reader();
        int earlier = row.table().key().isEmpty() && query.offset() > 0 ? 1 : 0;
        Sql select =
                order.select(reader.columns(), where, query.offset() - earlier, (long) limit + earlier, withoutUnset);
        return reads.session().query(select, isLong, found -> {
            List<JsonNode> objects = new ArrayList<>();
            if (earlier == 1 && found.next()) reader.skip(found, query.offset());
            for (bytes = 0; bytes <= most && found.next(); bytes += RowReader.bytesOf(objects.getLast()))
                objects.add(reader.readShown(found));
            return Optional.of(objects).filter(_ -> bytes <= most);
        });
    }
}
