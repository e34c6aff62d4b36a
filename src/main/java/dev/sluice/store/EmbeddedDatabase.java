package dev.sluice.store;

import dev.sluice.value.Failure;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** PostgreSQL in the data folder. The library's defaults are meant for tests, so each unsafe one is overridden here. */
final class EmbeddedDatabase implements AutoCloseable {
    private final FileChannel lock;
    private final EmbeddedPostgres postgres;
    private final String password;

    EmbeddedDatabase(Settings settings) throws IOException {
        Path passwordFile = settings.generated("database.key");
        Path data = settings.dataDir().resolve("postgres");
        Path programs = settings.dataDir().resolve("programs");
        Path log = settings.dataDir().resolve("postgres.log");
        password = Files.readString(passwordFile).strip();
        lock = FileChannel.open(
                settings.dataDir().resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (lock.tryLock() == null) {
            throw new Failure(
                    Failure.CONFIGURATION,
                    "Another Sluice is using %s. Stop it, or set SLUICE_DATA_DIR.".formatted(settings.dataDir()));
        }
        stopOrphan(data, programs);
        try {
            postgres = EmbeddedPostgres.builder()
                    .setOverrideWorkingDirectory(programs.toFile())
                    .setDataDirectory(data)
                    .setCleanDataDirectory(false)
                    .setRegisterShutdownHook(false)
                    // The library hands these to initdb as --name=value.
                    .setLocaleConfig("locale", "C")
                    .setLocaleConfig("auth", "scram-sha-256")
                    .setLocaleConfig("pwfile", passwordFile.toString())
                    .setConnectConfig("password", password)
                    .setServerConfig("listen_addresses", "127.0.0.1")
                    .setServerConfig("unix_socket_directories", "")
                    .setServerConfig("fsync", "on")
                    .setServerConfig("synchronous_commit", "on")
                    .setServerConfig("max_connections", "100")
                    .setServerConfig("jit", "off")
                    // An error's details quote the row, and users' data doesn't belong in a log file.
                    .setServerConfig("log_error_verbosity", "terse")
                    .setOutputRedirector(ProcessBuilder.Redirect.appendTo(log.toFile()))
                    // Recovery after a crash can take a while.
                    .setPGStartupWait(Duration.ofMinutes(2))
                    .start();
        } catch (IOException e) {
            throw new Failure(
                    Failure.CONFIGURATION,
                    "The embedded PostgreSQL did not start; %s says why. %s".formatted(log, e.getMessage()));
        }
    }

    String url() {
        return "jdbc:postgresql://127.0.0.1:%d/postgres?user=postgres&password=%s"
                .formatted(postgres.getPort(), password);
    }

    /** A killed JVM leaves PostgreSQL running. We hold the folder's lock, so one that runs from it has no other user. */
    private static void stopOrphan(Path data, Path programs) throws IOException {
        Path pidFile = data.resolve("postmaster.pid");
        if (!Files.exists(pidFile) || !Files.exists(programs)) return;
        Path ours = programs.toRealPath();
        Optional<ProcessHandle> orphan = Files.readAllLines(pidFile).stream()
                .limit(1)
                .filter(line -> line.matches("\\d+"))
                .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
                .filter(process -> process.info()
                        .command()
                        .filter(command -> Path.of(command).startsWith(ours))
                        .isPresent())
                .findFirst();
        if (orphan.isPresent()) {
            orphan.get().destroy();
            // The file goes when the shutdown is complete; the process may linger unreaped for longer.
            for (int tenths = 0; Files.exists(pidFile) && orphan.get().isAlive(); tenths++) {
                if (tenths == 600)
                    throw new Failure(
                            Failure.CONFIGURATION,
                            "An earlier PostgreSQL (process %d) won't stop."
                                    .formatted(orphan.get().pid()));
                LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
            }
        }
        // After a reboot the number may belong to another program, which would keep PostgreSQL from starting.
        Files.deleteIfExists(pidFile);
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            postgres.close();
        }
    }
}
