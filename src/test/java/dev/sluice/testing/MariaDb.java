package dev.sluice.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.awaitility.Awaitility;

/** A MariaDB for this JVM, on loopback, from the programs that {@code ./sluice test} has found or unpacked. With {@code -Dsluice.mysqld=…} it is that MySQL. */
final class MariaDb {
    static final int PORT = start();

    private MariaDb() {}

    private static int start() {
        try {
            Path folder = OtherServer.newFolder();
            Path server = program();
            List<String> common = List.of(
                    "--no-defaults",
                    "--datadir=" + folder.resolve("data"),
                    "--user=" + System.getProperty("user.name"),
                    "--basedir=" + server.getParent().getParent(),
                    "--innodb-flush-log-at-trx-commit=0",
                    "--innodb-doublewrite=0");
            boolean isMariaDb = server.endsWith("mariadbd");
            Process setUp = run(
                    folder,
                    isMariaDb ? server.getParent().resolveSibling("bin/mariadb-install-db") : server,
                    common,
                    isMariaDb
                            ? List.of(
                                    "--auth-root-authentication-method=normal", "--skip-test-db", "--skip-name-resolve")
                            : List.of("--initialize-insecure"));
            if (setUp.waitFor() != 0) throw new AssertionError(Files.readString(folder.resolve("log")));
            int port = OtherServer.freePort();
            Process running = run(
                    folder,
                    server,
                    common,
                    List.of(
                            "--bind-address=127.0.0.1",
                            "--port=" + port,
                            "--socket=" + folder.resolve("socket"),
                            "--skip-log-bin",
                            "--loose-mysqlx=0"));
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                running.destroyForcibly().onExit().join();
                org.springframework.util.FileSystemUtils.deleteRecursively(folder.toFile());
            }));
            Awaitility.await()
                    .pollInSameThread()
                    .atMost(Duration.ofMinutes(1))
                    .pollInterval(Duration.ofMillis(50))
                    .ignoreExceptionsInstanceOf(SQLException.class)
                    .until(() -> {
                        if (!running.isAlive()) throw new AssertionError(Files.readString(folder.resolve("log")));
                        DriverManager.getConnection(url(port, "")).close();
                        return true;
                    });
            return port;
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** As its owner. */
    static String url(int port, String database) {
        return "jdbc:mariadb://127.0.0.1:%d/%s?user=root&allowMultiQueries=true&allowPublicKeyRetrieval=true"
                .formatted(port, database);
    }

    private static Path program() {
        String given = System.getProperty("sluice.mysqld");
        if (given != null) return Path.of(given);
        return Stream.concat(
                        Stream.of(".tools/mariadb/usr/sbin", "/usr/sbin"),
                        Stream.of(System.getenv("PATH").split(java.io.File.pathSeparator)))
                .map(folder -> Path.of(folder, "mariadbd").toAbsolutePath())
                .filter(Files::isExecutable)
                .map(found -> Uncheck.get(found::toRealPath))
                .findFirst()
                .orElseThrow(() -> new AssertionError("These tests need MariaDB. ./sluice test sets it up."));
    }

    private static Process run(Path folder, Path program, List<String> common, List<String> more) throws IOException {
        var process = new ProcessBuilder(Stream.of(List.of(program.toString()), common, more)
                .flatMap(List::stream)
                .toList());
        // An unpacked one has its libraries beside it.
        process.environment()
                .put(
                        "LD_LIBRARY_PATH",
                        program.getParent().resolveSibling("lib/sluice").toString());
        return process.redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
    }
}
