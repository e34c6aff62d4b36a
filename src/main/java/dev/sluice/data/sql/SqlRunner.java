package dev.sluice.data.sql;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import java.sql.SQLException;
import org.postgresql.util.PSQLException;

/** Runs a caller's query. */
public record SqlRunner(SqlSource source) {
    public SqlResult run(SqlQuery query) {
        var rebuild = new Rebuild(
                new SqlQuery(
                        query.text(),
                        query.tables().stream().map(this::shown).toList(),
                        query.params(),
                        query.maxRows()),
                source.dialect(),
                (table, used) -> source.rows(table.dataClass(), used, table.filter()));
        RebuiltSelect select = rebuild.query();
        var reader = new ResultReader(select.columns(), query.maxRows(), source.dialect(), new SqlCells(source.zone()));
        try {
            return source.read(reader.statement(Fence.statement(select.term(), source.dialect())), reader);
        } catch (SQLException refused) {
            throw explained(refused, rebuild);
        }
    }

    private SqlQuery.Table shown(SqlQuery.Table table) {
        return new SqlQuery.Table(
                table.dataClass(),
                table.properties().stream()
                        .filter(property -> source.shows(table.dataClass(), property))
                        .toList(),
                table.filter());
    }

    /** Some errors quote the statement, which has the grants and the names of hidden columns in it. */
    private static Failure explained(SQLException refused, Rebuild rebuild) {
        String message = refused instanceof PSQLException postgres && postgres.getServerErrorMessage() != null
                ? requireNonNullElse(postgres.getServerErrorMessage().getMessage(), "")
                : requireNonNullElse(refused.getMessage(), "").replaceFirst("^\\(conn=\\d+\\) ", "");
        if (message.contains(ResultReader.TOO_LARGE)) return ResultReader.tooLarge();
        if (message.contains(WhereBuilder.COLLECTED_TOO_MUCH))
            return Failure.limit("The aggregates of one SELECT can gather at most %d MB. Give them fewer rows."
                    .formatted(WhereBuilder.MAX_COLLECTED_MB));
        if (message.startsWith("You have an error in your SQL syntax"))
            return Failure.validation(
                    "%s does not take this syntax. Check the arguments of each function, or write it more simply."
                            .formatted(rebuild.dialect));
        String told = rebuild.relabel(
                message.replaceFirst("(?s)( is out of range) in '.*", "$1").replace("pg_catalog.", ""));
        String advice = switch (requireNonNullElse(refused.getSQLState(), "")) {
            case "42883", "42725", "42804", "42P18" ->
                " Check the types, and add a cast such as x::numeric or x::text.";
            case "22012" -> " Divide by nullif(x, 0).";
            default -> "";
        };
        return Failure.validation("%s refused the query: %s.%s"
                .formatted(rebuild.dialect, Texts.shorten(told.replaceFirst("\\.$", ""), 500), advice));
    }
}
