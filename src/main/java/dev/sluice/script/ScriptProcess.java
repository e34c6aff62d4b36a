package dev.sluice.script;

import static java.util.Objects.requireNonNull;

import dev.sluice.value.Failure;
import dev.sluice.value.Timeouts;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** The server's end of one {@link ScriptProcessMain}. They talk over a socket, as reading a pipe would pin a virtual thread. */
final class ScriptProcess {
    private static final int HEAP_MB = 256;
    private static final int OUT_OF_MEMORY = 3;

    private final Process process;
    private final ScriptProtocol protocol;
    private volatile boolean overdue;
    /** Still set after a job that was broken off between two messages. */
    private volatile boolean isInJob;

    private volatile long lastUsed = System.nanoTime();

    private ScriptProcess(Process process, ScriptProtocol protocol) {
        this.process = process;
        this.protocol = protocol;
    }

    static ScriptProcess start() throws IOException {
        // Only this user can enter the folder, and so connect.
        Path socket = Files.createTempDirectory("sluice").resolve("js");
        try (var listener =
                ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket))) {
            var builder = new ProcessBuilder(command(socket))
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.INHERIT);
            builder.environment().keySet().removeIf(name -> !name.matches("(?i)LANG|LC_.*|SystemRoot|TE?MP"));
            Process process = builder.start();
            Thread.startVirtualThread(() -> closeOnExit(process, listener));
            try {
                var protocol = new ScriptProtocol(listener.accept());
                protocol.receive();
                return new ScriptProcess(process, protocol);
            } catch (IOException e) {
                process.destroyForcibly();
                throw e;
            }
        } finally {
            Files.deleteIfExists(socket);
            Files.delete(requireNonNull(socket.getParent()));
        }
    }

    /** Keeps {@link #start} from waiting for a process that died before it connected. */
    private static void closeOnExit(Process process, ServerSocketChannel listener) {
        try (listener) {
            process.onExit().join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<String> command(Path socket) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx%dm".formatted(HEAP_MB),
                "-Xms16m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseCompactObjectHeaders",
                "-XX:+ExitOnOutOfMemoryError",
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-cp",
                System.getProperty("java.class.path")));
        boolean insideBootJar = !ClassLoader.getSystemClassLoader().equals(ScriptProcessMain.class.getClassLoader());
        if (insideBootJar)
            command.addAll(List.of(
                    "-Dloader.main=" + ScriptProcessMain.class.getName(),
                    "org.springframework.boot.loader.launch.PropertiesLauncher"));
        else command.add(ScriptProcessMain.class.getName());
        command.add(socket.toString());
        return command;
    }

    /** Gives the result as JSON. */
    Bytes run(ScriptJob job, String arguments, Duration limit) {
        Future<?> deadline = Timeouts.after(limit, () -> {
            overdue = true;
            kill();
        });
        isInJob = true;
        try {
            protocol.send(
                    job.ownBuiltIns() ? ScriptProtocol.Kind.CODE : ScriptProtocol.Kind.BINDING,
                    String.join(",", job.values().keySet()),
                    job.body(),
                    arguments,
                    job.options());
            ScriptProtocol.Message answer = protocol.receive();
            for (;
                    answer.kind() == ScriptProtocol.Kind.WANT || answer.kind() == ScriptProtocol.Kind.SIGN;
                    answer = protocol.receive())
                try (var _ = Memory.scope().neverWaiting()) {
                    protocol.send(
                            ScriptProtocol.Kind.REPLY,
                            answer.kind() == ScriptProtocol.Kind.SIGN
                                    ? job.sign(answer.texts())
                                    : job.items(answer.texts()));
                }
            isInJob = false;
            if (answer.kind() == ScriptProtocol.Kind.ERROR)
                throw new Failure(Failure.EXPRESSION, answer.texts().getFirst());
            return answer.parts().getFirst();
        } catch (IOException _) {
            throw ended(limit);
        } finally {
            if (!deadline.cancel(false)) overdue = true;
            lastUsed = System.nanoTime();
        }
    }

    private Failure ended(Duration limit) {
        boolean timedOut = overdue;
        overdue = true;
        if (timedOut || Thread.currentThread().isInterrupted()) {
            kill();
            return Failure.limit("It ran for more than %s s and was stopped."
                    .formatted(BigDecimal.valueOf(limit.toMillis(), 3)
                            .stripTrailingZeros()
                            .toPlainString()));
        }
        process.onExit().completeOnTimeout(process, 2, TimeUnit.SECONDS).join();
        boolean outOfMemory = !process.isAlive() && process.exitValue() == OUT_OF_MEMORY;
        kill();
        return Failure.limit(
                outOfMemory
                        ? "It needed more than %d MB of memory and was stopped.".formatted(HEAP_MB)
                        : "The JavaScript engine stopped while running it.");
    }

    boolean isUsable() {
        return !overdue && !isInJob && process.isAlive();
    }

    Optional<Duration> processorTime() {
        return process.info().totalCpuDuration();
    }

    boolean isIdleFor(Duration time) {
        return System.nanoTime() - lastUsed > time.toNanos();
    }

    void kill() {
        process.destroyForcibly();
        try {
            protocol.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
