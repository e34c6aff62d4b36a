package dev.sluice.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Feeds a sandbox's process, holds it to its limits, and reads what it leaves. */
final class SandboxProcess {
    static final int MEMORY_MB = 1_024;
    static final int MAX_PROCESSES = 64;
    private static final int MAX_OUTPUT = 20_000;

    /** A sandbox dies with the thread that started it, so that must be one that stays. */
    private static final ExecutorService STARTER = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().daemon().name("sandboxes").factory());

    private SandboxProcess() {}

    static Failure tooLarge() {
        return Failure.limit("The working folder can hold at most %d MB, with the data sources' files."
                .formatted(Sandbox.FOLDER_MB));
    }

    static Program.Outcome run(List<String> command, Program program, int seconds) throws InterruptedException {
        Map<String, byte[]> files =
                new TreeMap<>(Map.of("tmp/code", program.code().getBytes(UTF_8)));
        program.files().forEach((path, bytes) -> files.put(Bubblewrap.FOLDER + path, bytes));
        byte[] given = Tar.pack(files);
        long began = System.nanoTime();
        Process process = start(command);
        try {
            Thread.startVirtualThread(() -> feed(process, given));
            // Past this, it would be made of files with holes, and the sandbox is ended.
            int most = (3 * Sandbox.FOLDER_MB) << 20;
            CompletableFuture<byte[]> archive = reading(process.getInputStream(), most);
            CompletableFuture<byte[]> complaint = reading(process.getErrorStream(), 1_000);
            while (!process.waitFor(50, TimeUnit.MILLISECONDS)) {
                if (archive.isDone() && archive.join().length == most) throw tooLarge();
                if (System.nanoTime() - began > TimeUnit.SECONDS.toNanos(seconds + 10L))
                    throw Failure.limit("The code ran for more than %d s.".formatted(seconds));
                requireModest(process.descendants().toList());
            }
            Map<String, byte[]> left = Tar.unpack(archive.join());
            Map<String, byte[]> folder = new TreeMap<>();
            left.forEach((path, bytes) -> {
                if (path.startsWith(Bubblewrap.FOLDER)) folder.put(path.substring(Bubblewrap.FOLDER.length()), bytes);
            });
            if (left.isEmpty())
                throw Failure.validation(
                        "The sandbox ended without a result. " + new String(complaint.join(), UTF_8).strip());
            return new Program.Outcome(
                    process.exitValue(),
                    process.exitValue() == 137 && System.nanoTime() - began >= TimeUnit.SECONDS.toNanos(seconds),
                    ends(left.getOrDefault("tmp/output", new byte[0])),
                    folder);
        } finally {
            process.destroyForcibly();
        }
    }

    private static Process start(List<String> command) {
        var builder = new ProcessBuilder(command);
        // Its own first process keeps this environment, and the code could read that.
        builder.environment().clear();
        return CompletableFuture.<Supplier<Process>>supplyAsync(
                        () -> {
                            try {
                                Process started = builder.start();
                                return () -> started;
                            } catch (IOException e) {
                                return () -> {
                                    throw new Failure(Failure.CONFIGURATION, String.valueOf(e.getMessage()));
                                };
                            }
                        },
                        STARTER)
                .join()
                .get();
    }

    /** The kernel's own limits hold for each process alone, and the one on their number doesn't hold for root. */
    private static void requireModest(List<ProcessHandle> processes) {
        if (processes.size() > MAX_PROCESSES)
            throw Failure.limit("The code started more than %d processes, and was stopped.".formatted(MAX_PROCESSES));
        if (processes.stream().mapToLong(SandboxProcess::residentKb).sum() > MEMORY_MB << 10)
            throw Failure.limit("The code used more than %d MB of memory, and was stopped.".formatted(MEMORY_MB));
    }

    private static long residentKb(ProcessHandle process) {
        // A first thread that has ended shows none, and the others each show all of it.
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

    private static void feed(Process process, byte[] archive) {
        try (OutputStream input = process.getOutputStream()) {
            input.write(archive);
        } catch (IOException _) {
            // it has ended, and says why itself
        }
    }

    private static CompletableFuture<byte[]> reading(InputStream stream, int most) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try (stream) {
                        return stream.readNBytes(most);
                    } catch (IOException _) {
                        return new byte[0];
                    }
                },
                Thread::startVirtualThread);
    }

    /** An error is at the end, and what was meant to be seen often at the start. */
    private static String ends(byte[] output) {
        int half = MAX_OUTPUT / 2;
        return output.length <= MAX_OUTPUT
                ? new String(output, UTF_8)
                : "%s\n[%s left out]\n%s"
                        .formatted(
                                new String(output, 0, half, UTF_8),
                                Texts.count(output.length - MAX_OUTPUT, "byte"),
                                new String(output, output.length - half, half, UTF_8));
    }
}
