package dev.sluice.data.external;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.DataStore;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import java.io.EOFException;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/** Turns a connected database's errors into messages for users. These never quote a stored value, which the caller may not be allowed to see. */
record DatabaseErrors(String name, DatabaseAddress address, DatabaseSettings settings) {
    /** What an error is about. The states are PostgreSQL's and the standard's, and the numbers MySQL's and MariaDB's. */
    enum Cause {
        SLOW("57014|55P03", 1205, 1317, 1969, 3024),
        SIGN_IN("28...", 1045, 1130, 1698, 4151),
        NO_DATABASE("3D000", 1044, 1049),
        LOST("08...|57P0.|25P03|53300", 1040, 1053, 1927, 4031),
        DEADLOCK("40001|40P01", 1213),
        NOT_ALLOWED("42501|25006", 1142, 1143, 1290, 1792),
        DUPLICATE("23505|23P01", 1062),
        REFERENCE("23503|23001", 1451, 1452),
        NEEDS_VALUE("23502", 1048, 1364),
        CHECK("23514", 3819, 4025),
        TRIGGER("P0...|45000", 1644),
        NO_SUCH_CHARACTER("22P05"),
        DOES_NOT_FIT("22...", 1264, 1265, 1292, 1366, 1406),
        TABLE_CHANGED("42703|42P01|42804|42883|3F000|0A000", 1054, 1146, 1356),
        OTHER("");

        private final String states;

        @SuppressWarnings("ImmutableEnumChecker") // never changed
        private final int[] numbers;

        Cause(String states, int... numbers) {
            this.states = states;
            this.numbers = numbers;
        }

        static Cause of(SQLException e) {
            // The drivers give a cancelled batch's error as the cause of their own.
            SQLException error = e.getCause() instanceof SQLException inner ? inner : e;
            return Stream.of(values())
                    .filter(cause -> IntStream.of(cause.numbers).anyMatch(number -> number == error.getErrorCode()))
                    .findFirst()
                    .or(() -> Stream.of(values())
                            .filter(cause -> requireNonNullElse(error.getSQLState(), "08000")
                                    .matches(cause.states))
                            .findFirst())
                    .orElse(OTHER);
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(DatabaseErrors.class);
    private static final Pattern MYSQL_COLUMN = Pattern.compile(
            "(?i)(?:^|for )(?:column|field) (?:`[^`]*`\\.)*['`]([^'`]*)['`](?: at row \\d+| cannot be null| doesn't have a default value)$");
    private static final Pattern MYSQL_CONSTRAINT =
            Pattern.compile("(?i)(?:for key '(?:[^'.]*\\.)?([^']*)'$|constraint [`']([^`']*)[`'])");
    private static final Pattern MYSQL_FOREIGN_KEY = Pattern.compile("FOREIGN KEY \\(`([^`]*)`\\)");

    /** There are no values in these, so the driver's own words can be given. */
    Failure ofConnecting(SQLException e) {
        if (e.getErrorCode() == 1298)
            return Failure.configuration(
                    "The database %s doesn't know the time zone %s. Load its time zone tables, or give an offset such as +01:00."
                            .formatted(name, settings.timeZone()));
        return switch (Cause.of(e)) {
            case SIGN_IN ->
                Failure.configuration(
                        "The database %s refused the user %s: the password is wrong, or that account may not sign in from here."
                                .formatted(name, Json.quoted(settings.user())));
            case NO_DATABASE ->
                Failure.configuration("The server of the database %s has no database %s that this account may use."
                        .formatted(name, Json.quoted(address.database())));
            default -> {
                // The driver says so where the server asks for a password and none was given.
                if ("08004".equals(e.getSQLState())
                        && String.valueOf(e.getMessage()).contains("password"))
                    yield Failure.configuration("The database %s needs a password.".formatted(name));
                Throwable root = NestedExceptionUtils.getMostSpecificCause(e);
                if (words(root).matches("(?is).*(certifica|hostname).*"))
                    yield Failure.configuration(
                            "The certificate of the database %s is not trusted, or is not for the host %s. Give its authority's certificate, and the host by the name that it has there."
                                    .formatted(name, address.host()));
                String why = switch (root) {
                    case UnknownHostException _ -> "its host is not known";
                    case EOFException _ -> "it closed the connection";
                    default -> words(root);
                };
                yield new Failure(
                                Failure.DATABASE,
                                "The database %s can't be reached: %s.".formatted(name, why.replaceFirst("\\.$", "")))
                        .retryable(true);
            }
        };
    }

    Failure busy(int seconds) {
        return new Failure(
                        Failure.DATABASE,
                        "The database %s is busy: all %d connections to it were in use for %d s."
                                .formatted(name, settings.connections(), seconds))
                .retryable(true);
    }

    Failure reconfigured() {
        return new Failure(
                        Failure.DATABASE,
                        "The settings of the database %s have just been changed. Try again.".formatted(name))
                .retryable(true);
    }

    Failure lost() {
        return new Failure(Failure.DATABASE, "The connection to the database %s was lost.".formatted(name))
                .retryable(true);
    }

    Failure outcomeUnknown() {
        return new Failure(
                Failure.OUTCOME_UNKNOWN,
                "The connection to the database %s was lost as it was saving, so the changes may or may not be there."
                        .formatted(name));
    }

    static boolean wasTooLarge(SQLException e) {
        return String.valueOf(e.getMessage()).contains("maxResultBuffer");
    }

    /** For what is not the statement's own fault. */
    Optional<Failure> ofServer(SQLException e, int seconds) {
        if (wasTooLarge(e))
            return Optional.of(Failure.limit(
                    "These rows of the database %s are too large. Ask for fewer, or leave large columns out of the class."
                            .formatted(name)));
        return Optional.ofNullable(
                switch (Cause.of(e)) {
                    case SLOW ->
                        Failure.limit(
                                "The database %s took more than its time limit of %d s, so the statement was stopped. It may lack an index, or have waited for a lock."
                                        .formatted(name, seconds));
                    case LOST -> lost();
                    case DEADLOCK ->
                        Failure.conflict(
                                        "Someone was changing the same rows of the database %s at the same time. Try again."
                                                .formatted(name))
                                .retryable(true);
                    default -> null;
                });
    }

    /** @param table the one that was read or written, if the error is about one */
    Failure of(SQLException e, int seconds, @Nullable MappedTable table) {
        Optional<Failure> ofServer = ofServer(e, seconds);
        if (ofServer.isPresent()) return ofServer.get();
        String what = table == null ? "the change" : "a " + table.dataClass().name();
        Optional<String> constraint = constraint(e);
        String by = constraint.map(" by its constraint %s"::formatted).orElse("");
        String refused = "The database %s refused %s".formatted(name, what);
        Optional<Property> property = Optional.ofNullable(table)
                .flatMap(mapped -> column(e)
                        .or(() -> constraint.flatMap(mapped.info()::columnOf))
                        .flatMap(mapped::propertyOf));
        String column = property.map(Property::name).or(() -> column(e)).orElse("a column");
        return switch (Cause.of(e)) {
            case NOT_ALLOWED ->
                Failure.permission("The database %s doesn't let the account %s do this%s."
                        .formatted(
                                name,
                                Json.quoted(settings.user()),
                                table == null
                                        ? ""
                                        : " with the table " + table.info().name()));
            case DUPLICATE ->
                table != null && property.isPresent()
                        ? DataStore.duplicate(table.dataClass(), property.get())
                        : Failure.conflict("%s%s: another row has the same values.".formatted(refused, by));
            case REFERENCE ->
                at(
                        Failure.CONFLICT,
                        property,
                        "%s%s: a row would be left referring to one that doesn't exist.".formatted(refused, by));
            case NEEDS_VALUE -> at(Failure.VALIDATION, property, "%s: %s needs a value.".formatted(refused, column));
            case NO_SUCH_CHARACTER ->
                Failure.validation(
                        "A value has a character that the encoding of the database %s lacks.".formatted(name));
            case CHECK -> at(Failure.VALIDATION, property, "%s%s.".formatted(refused, by));
            case DOES_NOT_FIT ->
                at(
                        Failure.VALIDATION,
                        property,
                        "%s: a value is too long, too large or of the wrong form for %s.".formatted(refused, column));
            // Its words may quote any row, so they go only in the details, which the flow has and its caller doesn't.
            case TRIGGER ->
                new Failure(new Failure.Info(
                        Failure.VALIDATION, refused + " in one of its triggers.", null, Json.of(words(e)), null));
            case TABLE_CHANGED ->
                Failure.conflict("A table of the database %s was changed while this was under way. Try again."
                                .formatted(name))
                        .retryable(true);
            default -> {
                LOG.warn("The database {} failed with {} ({})", name, e.getSQLState(), e.getErrorCode());
                yield new Failure(
                        Failure.DATABASE,
                        "The database %s failed with the SQL state %s%s. Its own log has the cause."
                                .formatted(
                                        name,
                                        e.getSQLState(),
                                        e.getErrorCode() == 0 ? "" : ", error " + e.getErrorCode()));
            }
        };
    }

    private static Failure at(String code, Optional<Property> property, String message) {
        return property.map(known -> new Failure(code, List.of(new Problem(Json.pointer("", known.name()), message))))
                .orElseGet(() -> new Failure(code, message));
    }

    private static Optional<ServerErrorMessage> ofPostgres(Throwable e) {
        Throwable error = e.getCause() instanceof SQLException inner ? inner : e;
        return error instanceof PSQLException postgres
                ? Optional.ofNullable(postgres.getServerErrorMessage())
                : Optional.empty();
    }

    private static String words(Throwable e) {
        return ofPostgres(e)
                .map(ServerErrorMessage::getMessage)
                .orElseGet(() -> String.valueOf(e.getMessage()).replaceFirst("^.*?\\(conn=\\d+\\) ", ""));
    }

    private Optional<String> constraint(SQLException e) {
        if (address.isPostgres()) return ofPostgres(e).map(ServerErrorMessage::getConstraint);
        return MYSQL_CONSTRAINT
                .matcher(words(e))
                .results()
                .reduce((_, last) -> last)
                .map(found -> requireNonNullElse(found.group(1), found.group(2)));
    }

    private Optional<String> column(SQLException e) {
        if (address.isPostgres()) return ofPostgres(e).map(ServerErrorMessage::getColumn);
        return (e.getErrorCode() == 1452 ? MYSQL_FOREIGN_KEY : MYSQL_COLUMN)
                .matcher(words(e))
                .results()
                .findFirst()
                .map(found -> found.group(1));
    }
}
