package dev.sluice.data.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.DataStore;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.value.Failure;
import java.util.function.Supplier;
import org.jooq.exception.DataAccessException;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Turns PostgreSQL's errors into messages for users. These never quote a stored value, which the caller may not be allowed to see. */
final class ConstraintErrors {
    private ConstraintErrors() {}

    static <T> T explained(Schema schema, Supplier<T> statements) {
        try {
            return statements.get();
        } catch (DataAccessException e) {
            PSQLException cause = e.getCause(PSQLException.class);
            ServerErrorMessage error = cause == null ? null : cause.getServerErrorMessage();
            throw switch (error == null ? "" : e.sqlState()) {
                case "23505" ->
                    duplicate(schema, requireNonNullElse(requireNonNull(error).getConstraint(), ""));
                case "23503" -> Failure.conflict("A reference would be left without its object.");
                case "40P01" ->
                    Failure.conflict("Someone was changing the same objects at the same time. Try again.")
                            .retryable(true);
                case "54000" -> Failure.limit("An object is too large to store.");
                // Not null, no such column or table, or another type: all of them a class that has just changed.
                case "23502", "42703", "42P01", "42804" ->
                    Failure.conflict("The class was changed while this was under way.");
                default -> e;
            };
        }
    }

    private static Failure duplicate(Schema schema, String constraint) {
        for (DataClass dataClass : schema.classes()) {
            for (Property property : dataClass.definition().properties()) {
                if (constraint.equals(dataClass.propertyId(property) + "_unique"))
                    return DataStore.duplicate(dataClass, property);
            }
        }
        return Failure.conflict("This object has already been saved.");
    }
}
