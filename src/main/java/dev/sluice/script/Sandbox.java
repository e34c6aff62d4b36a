package dev.sluice.script;

import static java.util.Objects.requireNonNull;

import dev.sluice.store.Settings;
import dev.sluice.value.Failure;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Service;
import org.springframework.util.function.SingletonSupplier;

/** Runs programs in bubblewrap, with no network and none of this machine's files but its installed software. There is no other way to run one. */
@Service
public class Sandbox {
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

    /** Why this server can't run that language, if it can't. */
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
                                        confine(new Program(language, "", List.of(), Map.of()), SECONDS);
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
            throw new Failure(Failure.CONFIGURATION, why);
        });
        if (!program.fits()) throw SandboxProcess.tooLarge();
        room.acquire();
        try {
            return confine(program, seconds);
        } finally {
            room.release();
        }
    }

    private Program.Outcome confine(Program program, int seconds) throws InterruptedException {
        return SandboxProcess.run(bubblewrap.command(program, seconds), program, seconds);
    }
}
