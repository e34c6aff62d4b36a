package dev.sluice.data.external;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.sluice.value.Named;
import dev.sluice.value.SchemaName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table or a view of a connected database, as its catalog describes it.
 *
 * @param schema null in MySQL, where it is the connection's database
 * @param key the columns of its primary key, in their order
 * @param hasTransactions false for a MySQL engine that can't roll back
 */
@SchemaName("DatabaseTable")
public record TableInfo(
        @Nullable String schema,
        String name,
        boolean view,
        @Nullable String comment,
        List<ColumnInfo> columns,
        List<String> key,
        List<ForeignKey> foreignKeys,
        @JsonIgnore List<Index> indexes,
        @JsonIgnore boolean hasTransactions) {
    public record ForeignKey(
            String name,
            List<String> columns,
            @Nullable String schema,
            String table,
            List<String> references,
            @JsonIgnore OnDelete onDelete) {
        /** The other table's column that this one leads to, if it is among the key's. */
        Optional<String> referenceOf(String column) {
            return Optional.of(columns.indexOf(column))
                    .filter(position -> position >= 0)
                    .map(references::get);
        }
    }

    public enum OnDelete {
        CASCADE,
        SET_NULL,
        OTHER
    }

    /** @param columns as far as they are plain ones */
    public record Index(String name, List<String> columns, boolean isUnique) {}

    /** What it is called in a request for classes. */
    public String fullName() {
        return schema == null ? name : schema + "." + name;
    }

    Optional<ColumnInfo> column(String column) {
        return Named.find(columns, column);
    }

    boolean isUnique(String column) {
        return indexes.stream()
                .anyMatch(index -> index.isUnique() && index.columns().equals(List.of(column)));
    }

    boolean isIndexed(String column) {
        return indexes.stream().anyMatch(index -> index.columns().indexOf(column) == 0);
    }

    /** The column that a constraint is on, if it is on one. */
    Optional<String> columnOf(String constraint) {
        return Stream.concat(
                        indexes.stream()
                                .filter(index -> index.name().equals(constraint))
                                .map(Index::columns),
                        foreignKeys.stream()
                                .filter(foreign -> foreign.name().equals(constraint))
                                .map(ForeignKey::columns))
                .filter(on -> on.size() == 1)
                .map(List::getFirst)
                .findFirst();
    }

    /** Why no row of it can be changed, if none can. */
    public Optional<String> whyReadOnly() {
        if (view) return Optional.of("it is a view");
        if (key.isEmpty()) return Optional.of("it has no primary key");
        return hasTransactions ? Optional.empty() : Optional.of("its storage engine has no transactions");
    }
}
