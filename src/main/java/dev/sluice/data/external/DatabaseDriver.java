package dev.sluice.data.external;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.data.sql.Dialect;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.MemoryBudget;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Driver;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.Properties;
import org.apache.commons.io.function.Uncheck;
import org.postgresql.ssl.DefaultJavaSSLFactory;

/** What the JDBC driver is told in order to reach one database. */
record DatabaseDriver(Driver driver, String url, Properties properties, String firstStatement) {
    private static final int CONNECT_SECONDS = 5;

    /** What the server has said about itself. */
    record Server(
            Dialect dialect, String version, String schema, boolean hasIcu, boolean isUnicode, boolean isEncrypted) {}

    static DatabaseDriver of(DatabaseSettings settings) {
        DatabaseAddress address = settings.address();
        var properties = new Properties();
        properties.put("user", requireNonNull(settings.user()));
        // With none, the PostgreSQL driver would look for one in the server's own ~/.pgpass.
        properties.put("password", requireNonNullElse(settings.password(), ""));
        properties.put("tcpKeepAlive", "true");
        // Ends the wait for a server that has gone silent. One that is only slow ends its statement before.
        int silence = settings.timeoutSeconds() + CONNECT_SECONDS;
        return address.isPostgres()
                ? postgres(settings, address, properties, silence)
                : mysql(settings, address, properties, silence);
    }

    private static DatabaseDriver postgres(
            DatabaseSettings settings, DatabaseAddress address, Properties properties, int silence) {
        properties.put("connectTimeout", String.valueOf(CONNECT_SECONDS));
        properties.put("loginTimeout", String.valueOf(CONNECT_SECONDS));
        properties.put("socketTimeout", String.valueOf(silence));
        properties.put("ApplicationName", address.options().getOrDefault(DatabaseAddress.APPLICATION, "Sluice"));
        properties.put("channelBinding", address.options().getOrDefault(DatabaseAddress.CHANNEL_BINDING, "prefer"));
        properties.put("sslmode", address.tls());
        // Left out, the driver would offer a client certificate from the server's home folder.
        properties.put("sslcert", "");
        properties.put("sslkey", "");
        if (settings.certificate() != null) properties.put("sslrootcert", asFile(settings.certificate()));
        else if (address.tls().startsWith("verify"))
            properties.put("sslfactory", DefaultJavaSSLFactory.class.getName());
        properties.put(
                "maxResultBuffer", String.valueOf(Math.clamp(MemoryBudget.HEAP.capacity() / 8, 32L << 20, 256L << 20)));
        // Of rows that come in parts, it then asks for as many as fit in that.
        properties.put("adaptiveFetch", "true");
        properties.put("adaptiveFetchMaximum", "500");
        ZoneId zone = settings.zone();
        // As a name, PostgreSQL would take +01:00 for an hour west of Greenwich.
        String time = zone instanceof ZoneOffset offset
                ? "interval '%d seconds'".formatted(offset.getTotalSeconds())
                : "'" + zone.getId() + "'";
        return new DatabaseDriver(
                new org.postgresql.Driver(),
                "jdbc:postgresql://" + address.place(),
                properties,
                "set time zone " + time);
    }

    /** The PostgreSQL driver reads several certificates only from a file. */
    private static String asFile(String certificate) {
        Path file = Uncheck.get(() -> Files.writeString(Files.createTempFile("sluice", ".pem"), certificate));
        file.toFile().deleteOnExit();
        return file.toString();
    }

    private static DatabaseDriver mysql(
            DatabaseSettings settings, DatabaseAddress address, Properties properties, int silence) {
        properties.put("database", address.database());
        properties.put("connectTimeout", String.valueOf(CONNECT_SECONDS * 1_000));
        properties.put("socketTimeout", String.valueOf(silence * 1_000));
        // Or the database could ask for any file of this server.
        properties.put("allowLocalInfile", "false");
        properties.put("allowPublicKeyRetrieval", "true");
        properties.put("tinyInt1isBit", "false");
        properties.put("yearIsDateType", "false");
        properties.put("transactionIsolation", "READ-COMMITTED");
        properties.put("sslMode", address.tls().matches("prefer|require") ? "trust" : address.tls());
        if (settings.certificate() != null)
            properties.put("serverSslCert", settings.certificate().strip());
        String zone = settings.zone().equals(ZoneOffset.UTC)
                ? "+00:00"
                : settings.zone().getId();
        // Whatever the server's own mode is, a value that doesn't fit is refused and not cut, and quotes mean what we
        // write them for.
        return new DatabaseDriver(
                new org.mariadb.jdbc.Driver(),
                "jdbc:mariadb://%s:%d/".formatted(address.host(), address.port()),
                properties,
                "set sql_mode = 'STRICT_ALL_TABLES,ONLY_FULL_GROUP_BY,NO_AUTO_VALUE_ON_ZERO', group_concat_max_len = 16777216, time_zone = '%s'"
                        .formatted(zone));
    }

    /** For a MySQL server that offers no TLS, if that is what the error says. Its driver has no mode that tries both. */
    Optional<DatabaseDriver> withoutTlsAfter(SQLException refusal) {
        if (!String.valueOf(refusal.getMessage()).contains("ssl not enabled in the server")) return Optional.empty();
        var plain = (Properties) properties.clone();
        plain.put("sslMode", "disable");
        return Optional.of(new DatabaseDriver(driver, url, plain, firstStatement));
    }

    /** Outside the pool. */
    Connection connect() throws SQLException {
        // A driver may add to what it is given.
        Connection connection = requireNonNull(driver.connect(url, (Properties) properties.clone()));
        try (Statement first = connection.createStatement()) {
            first.execute(firstStatement);
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    Server server(DatabaseAddress address) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(address.isPostgres() ? """
                        select current_schema(), exists (select from pg_collation where collname = 'und-x-icu' and pg_collation_is_visible(oid)), getdatabaseencoding() = 'UTF8',
                               exists (select from pg_stat_ssl where pid = pg_backend_pid() and ssl)""" : "select database(), 0, 1")) {
            row.next();
            DatabaseMetaData about = connection.getMetaData();
            Dialect dialect = address.isPostgres()
                    ? Dialect.POSTGRESQL
                    : about.getDatabaseProductName().equals("MariaDB") ? Dialect.MARIADB : Dialect.MYSQL;
            requireRecent(dialect, about.getDatabaseMajorVersion(), about.getDatabaseMinorVersion());
            return new Server(
                    dialect,
                    about.getDatabaseMajorVersion() + "." + about.getDatabaseMinorVersion(),
                    address.options()
                            .getOrDefault(DatabaseAddress.SCHEMA, requireNonNullElse(row.getString(1), "public")),
                    row.getBoolean(2),
                    row.getBoolean(3),
                    address.isPostgres() ? row.getBoolean(4) : !"disable".equals(properties.get("sslMode")));
        }
    }

    private static void requireRecent(Dialect dialect, int major, int minor) {
        int oldest = switch (dialect) {
            case POSTGRESQL -> 12_00;
            case MYSQL -> 8_00;
            case MARIADB -> 10_06;
        };
        if (major * 100 + minor < oldest)
            throw Failure.configuration("This is %s %d.%d, and Sluice needs %d.%d or later."
                    .formatted(dialect, major, minor, oldest / 100, oldest % 100));
    }

    HikariDataSource pool(String name, int size) {
        var config = new HikariConfig();
        config.setPoolName(name);
        config.setDriverClassName(driver.getClass().getName());
        config.setJdbcUrl(url);
        config.setDataSourceProperties(properties);
        config.setConnectionInitSql(firstStatement);
        config.setMaximumPoolSize(size);
        config.setMinimumIdle(0);
        config.setIdleTimeout(Duration.ofMinutes(2).toMillis());
        config.setConnectionTimeout(1_000);
        config.setValidationTimeout(1_000);
        config.setInitializationFailTimeout(-1);
        return new HikariDataSource(config);
    }

    @Override
    public String toString() {
        return url;
    }
}
