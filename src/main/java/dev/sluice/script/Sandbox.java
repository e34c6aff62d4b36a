package dev.sluice.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.server.Settings;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryScope;
import dev.sluice.value.memory.Spool;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.input.BoundedInputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Service;
import org.springframework.util.function.SingletonSupplier;

/** Runs programs in bubblewrap, with no network and none of this machine's files but its installed software. There is no other way to run one. */
@Service
public class Sandbox {
    static final int MEMORY_MB = 1_024;
    static final int MAX_PROCESSES = 64;
    private static final int MAX_OUTPUT = 20_000;

    /** A sandbox is killed when the thread that started it ends, so a long-lived thread starts them all. */
    private static final ExecutorService STARTER = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().daemon().name("sandboxes").factory());

    private static final Logger LOG = LoggerFactory.getLogger(Sandbox.class);
    public static final int SECONDS = 120;
    public static final int FOLDER_MB = 64;

    private final Semaphore room =
            new Semaphore(Math.max(2, Runtime.getRuntime().availableProcessors()), true);
    private final Map<Program.Language, Supplier<Optional<String>>> troubles = new EnumMap<>(Program.Language.class);
    private final Bubblewrap bubblewrap;

    public Sandbox(Settings settings) {
        bubblewrap = new Bubblewrap(settings);
        for (Program.Language language : Program.Language.values())
            troubles.put(language, SingletonSupplier.of(() -> {
                Optional<String> trouble = probe(language);
                trouble.ifPresent(why -> LOG.warn("Agents can't run {} code. {}", language, why));
                return trouble;
            }));
    }

    /** Why this server can't run that language, or empty if it can. */
    public Optional<String> trouble(Program.Language language) {
        return requireNonNull(troubles.get(language)).get();
    }

    private Optional<String> probe(Program.Language language) {
        if (language == Program.Language.PYTHON && !bubblewrap.hasPython())
            return Optional.of("This server has no Python. Its operator can name one in SLUICE_PYTHON.");
        // On a thread of its own, so that the interrupt of the run that happens to ask first isn't kept as the answer.
        return CompletableFuture.supplyAsync(
                        () -> {
                            try {
                                Program.Outcome outcome =
                                        runInSandbox(new Program(language, "", List.of(), Map.of()), SECONDS);
                                return Optional.of(outcome.output()).filter(_ -> outcome.exitCode() != 0);
                            } catch (Failure | InterruptedException e) {
                                return Optional.of(String.valueOf(e.getMessage()));
                            }
                        },
                        Thread::startVirtualThread)
                .join()
                .map(why ->
                        "This server has no working sandbox, which takes Linux with bubblewrap 0.8 or later and user namespaces. "
                                + why.strip());
    }

    public Program.Outcome run(Program program, int seconds) throws InterruptedException {
        trouble(program.language()).ifPresent(why -> {
            throw Failure.configuration(why);
        });
        if (!program.fits()) throw tooLarge();
        room.acquire();
        try {
            return runInSandbox(program, seconds);
        } finally {
            room.release();
        }
    }

    private static Failure tooLarge() {
        return Failure.limit(
                "The working folder can hold at most %d MB, with the data sources' files.".formatted(FOLDER_MB));
    }

    /** Feeds the sandbox its files, enforces its limits, and reads the files that it leaves. */
    private Program.Outcome runInSandbox(Program program, int seconds) throws InterruptedException {
        Map<String, Bytes> files = new TreeMap<>(Map.of("tmp/code", Bytes.of(program.code())));
        program.files().forEach((path, bytes) -> files.put(Bubblewrap.FOLDER + path, bytes));
        Bytes given = Tar.pack(files);
        long began = System.nanoTime();
        Process process = start(bubblewrap.command(program, seconds));
        try {
            Thread.startVirtualThread(() -> feed(process, given));
            // Only sparse files can make the archive larger than this, and the sandbox is then ended.
            int most = (3 * FOLDER_MB) << 20;
            CompletableFuture<Bytes> archive = reading(process.getInputStream(), most);
            CompletableFuture<Bytes> complaint = reading(process.getErrorStream(), 1_000);
            while (!process.waitFor(50, TimeUnit.MILLISECONDS)) {
                if (archive.isDone() && result(archive).size() == most) throw tooLarge();
                if (System.nanoTime() - began > TimeUnit.SECONDS.toNanos(seconds + 10L))
                    throw Failure.limit("The code ran for more than %d s.".formatted(seconds));
                requireWithinLimits(process.descendants().toList());
            }
            Map<String, Bytes> left = Tar.unpack(result(archive), new Spool());
            Map<String, Bytes> folder = new TreeMap<>();
            left.forEach((path, bytes) -> {
                if (path.startsWith(Bubblewrap.FOLDER)) folder.put(path.substring(Bubblewrap.FOLDER.length()), bytes);
            });
            if (left.isEmpty())
                throw Failure.validation("The sandbox ended without a result. "
                        + result(complaint).text(UTF_8).strip());
            return new Program.Outcome(
                    process.exitValue(),
                    process.exitValue() == 137 && System.nanoTime() - began >= TimeUnit.SECONDS.toNanos(seconds),
                    headAndTail(left.getOrDefault("tmp/output", Bytes.of(""))),
                    folder);
        } finally {
            end(process);
        }
    }

    /** A sandbox that is still being set up outlives its first process, and would keep the pipes open. */
    private static void end(Process process) {
        List<ProcessHandle> inside = process.isAlive() ? process.descendants().toList() : List.of();
        // Through the handle, as the process's own method waits for whoever is writing to it.
        process.toHandle().destroyForcibly();
        inside.forEach(ProcessHandle::destroyForcibly);
    }

    private static Process start(List<String> command) {
        var builder = new ProcessBuilder(command);
        // The sandbox's first process keeps this environment, where the code could read it.
        builder.environment().clear();
        return CompletableFuture.<Supplier<Process>>supplyAsync(
                        () -> {
                            try {
                                Process started = builder.start();
                                return () -> started;
                            } catch (IOException e) {
                                return () -> {
                                    throw Failure.configuration(String.valueOf(e.getMessage()));
                                };
                            }
                        },
                        STARTER)
                .join()
                .get();
    }

    /** The kernel's memory limit is for each process alone, and its limit on the number of processes doesn't apply to root. */
    private static void requireWithinLimits(List<ProcessHandle> processes) {
        if (processes.size() > MAX_PROCESSES)
            throw Failure.limit("The code started more than %d processes, and was stopped.".formatted(MAX_PROCESSES));
        if (processes.stream().mapToLong(Sandbox::residentKb).sum() > MEMORY_MB << 10)
            throw Failure.limit("The code used more than %d MB of memory, and was stopped.".formatted(MEMORY_MB));
    }

    private static long residentKb(ProcessHandle process) {
        // A main thread that has exited reports no memory, while every other thread reports the whole process's.
        try (Stream<Path> threads = Files.list(Path.of("/proc", String.valueOf(process.pid()), "task"))) {
            for (Path thread : threads.limit(2).toList()) {
                for (String line : Files.readAllLines(thread.resolve("status"), StandardCharsets.ISO_8859_1))
                    if (line.startsWith("VmRSS:")) return Long.parseLong(line.replaceAll("\\D", ""));
            }
            return 0;
        } catch (IOException | UncheckedIOException _) {
            return 0; // it has just ended
        }
    }

    private static void feed(Process process, Bytes archive) {
        try (OutputStream input = process.getOutputStream()) {
            archive.sendTo(input);
        } catch (IOException _) {
            // it has ended, and says why itself
        }
    }

    private static CompletableFuture<Bytes> reading(InputStream stream, int most) {
        MemoryScope call = Memory.current();
        var read = new CompletableFuture<Bytes>();
        Thread.startVirtualThread(() -> call.runInside(() -> {
            try (stream) {
                read.complete(Spool.of(BoundedInputStream.builder()
                        .setInputStream(stream)
                        .setMaxCount(most)
                        .get()));
            } catch (IOException _) {
                read.complete(Bytes.of(new byte[0]));
            } catch (RuntimeException e) {
                read.completeExceptionally(e);
            }
        }));
        return read;
    }

    private static Bytes result(CompletableFuture<Bytes> read) {
        try {
            return read.join();
        } catch (java.util.concurrent.CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Keeps the start and the end of long output: errors come last, and the intended output often comes first. */
    private static String headAndTail(Bytes output) {
        if (output.size() <= MAX_OUTPUT) return output.text(UTF_8);
        try (InputStream all = output.open()) {
            String head = new String(all.readNBytes(MAX_OUTPUT / 2), UTF_8);
            all.skipNBytes(output.size() - MAX_OUTPUT);
            return "%s\n[%s left out]\n%s"
                    .formatted(
                            head,
                            Texts.count(output.size() - MAX_OUTPUT, "byte"),
                            new String(all.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
