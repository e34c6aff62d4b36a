package dev.sluice.server;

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
    private static final String PID_FILE = "postmaster.pid";

    private final FileChannel lock;
    private final Path passwordFile;
    private final Path data;
    private final Path programs;
    private final Path log;
    private final String password;
    private EmbeddedPostgres postgres;
    private boolean closed;

    EmbeddedDatabase(Settings settings) throws IOException {
        passwordFile = settings.generated("database.key");
        data = settings.dataDir().resolve("postgres");
        programs = settings.dataDir().resolve("programs");
        log = settings.dataDir().resolve("postgres.log");
        password = Files.readString(passwordFile).strip();
        lock = FileChannel.open(
                settings.dataDir().resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (lock.tryLock() == null) {
            throw Failure.configuration(
                    "Another Sluice is using %s. Stop it, or set SLUICE_DATA_DIR.".formatted(settings.dataDir()));
        }
        try {
            DatabaseRequirements.checkFolder(data);
            postgres = start(0);
        } catch (Failure failure) {
            lock.close();
            throw failure;
        }
    }

    /** The address of the PostgreSQL that runs from this data folder, if one does. */
    static Optional<String> running(Settings settings) throws IOException {
        Path data = settings.dataDir().resolve("postgres");
        if (postmaster(data, settings.dataDir().resolve("programs")).isEmpty()) return Optional.empty();
        // The fourth line of this file is the port.
        int port = Integer.parseInt(
                Files.readAllLines(data.resolve(PID_FILE)).get(3).strip());
        return Optional.of(
                url(port, Files.readString(settings.generated("database.key")).strip()));
    }

    synchronized void revive() throws IOException {
        // On a full disk it would not start, and finding that out takes minutes.
        if (closed || postmaster(data, programs).isPresent() || new DatabaseDisk(data.getParent()).isFull()) return;
        postgres.close();
        postgres = start(postgres.getPort());
    }

    /** @param port 0 for any that is free */
    private EmbeddedPostgres start(int port) throws IOException {
        stopOrphan(data, programs);
        // After a start that has failed, the library never gives up its lock on this file. The folder has a lock of
        // ours.
        Files.deleteIfExists(data.resolve("epg-lock"));
        try {
            return EmbeddedPostgres.builder()
                    .setPort(port)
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
            if (new DatabaseDisk(data.getParent()).isFull())
                throw Failure.configuration(
                        "The embedded PostgreSQL did not start, as the disk of %s is full.".formatted(data));
            throw Failure.configuration(
                    "The embedded PostgreSQL did not start; %s says why. %s".formatted(log, e.getMessage()));
        }
    }

    synchronized String url() {
        return url(postgres.getPort(), password);
    }

    private static String url(int port, String password) {
        return "jdbc:postgresql://127.0.0.1:%d/postgres?user=postgres&password=%s".formatted(port, password);
    }

    private static Optional<ProcessHandle> postmaster(Path data, Path programs) throws IOException {
        Path pidFile = data.resolve(PID_FILE);
        if (!Files.exists(pidFile) || !Files.exists(programs)) return Optional.empty();
        Path ours = programs.toRealPath();
        return Files.readAllLines(pidFile).stream()
                .limit(1)
                .filter(line -> line.matches("\\d+"))
                .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
                .filter(process -> process.info()
                        .command()
                        .filter(command -> Path.of(command).startsWith(ours))
                        .isPresent())
                .findFirst();
    }

    /** A killed JVM leaves PostgreSQL running. We hold the folder's lock, so one that runs from it has no other user. */
    private static void stopOrphan(Path data, Path programs) throws IOException {
        Path pidFile = data.resolve(PID_FILE);
        Optional<ProcessHandle> orphan = postmaster(data, programs);
        if (orphan.isPresent()) {
            orphan.get().destroy();
            // The file goes when the shutdown is complete; the process may linger unreaped for longer.
            for (int tenths = 0; Files.exists(pidFile) && orphan.get().isAlive(); tenths++) {
                if (tenths == 600)
                    throw Failure.configuration("An earlier PostgreSQL (process %d) won't stop."
                            .formatted(orphan.get().pid()));
                LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
            }
        }
        // After a reboot the number may belong to another program, which would keep PostgreSQL from starting.
        Files.deleteIfExists(pidFile);
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        try (lock) {
            postgres.close();
        }
    }
}
