package dev.sluice.model;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.access.Secrets;
import dev.sluice.access.User;
import dev.sluice.model.protocol.Protocol;
import dev.sluice.model.protocol.ProviderError;
import dev.sluice.model.protocol.Quirk;
import dev.sluice.model.protocol.ResponseReader;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.outbound.HttpValue;
import dev.sluice.outbound.Network;
import dev.sluice.script.Scripts;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;

/** Asks a model for its next reply, and deals with the faults that pass. */
@Service
public class Models {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(500);

    /** How hard to try, and with which key. */
    private record Effort(
            ToIntFunction<ProviderError> retries, Duration timeout, Optional<Function<String, HttpValue>> key) {}

    private final Network network;
    private final Scripts scripts;
    private final LoadingCache<Model, Set<Quirk>> quirks =
            Caffeine.newBuilder().maximumSize(1_000).build(_ -> ConcurrentHashMap.newKeySet());

    Models(Network network, Scripts scripts) {
        this.network = network;
        this.scripts = scripts;
    }

    /** Throws a {@code model} failure that names the cause. */
    public Reply reply(ModelRequest turn, RetryPolicy retryPolicy, TextListener listener) throws InterruptedException {
        return reply(
                turn, listener, new Effort(retryPolicy::retriesAfter, retryPolicy.timeout(), storedKey(turn.model())));
    }

    /** Someone is waiting for the words, so it is tried once. */
    public String transcribe(Model model, String mediaType, byte[] audio) throws InterruptedException {
        return Transcription.of(audio, mediaType, model, network);
    }

    static Optional<Function<String, HttpValue>> storedKey(Model model) {
        return Optional.ofNullable(model.apiKeySecret())
                .map(name -> prefix -> new HttpValue.Secret(Secrets.TEAM, name, prefix));
    }

    /** Asks for a word or two, once, so that an admin learns at once whether a connection works. */
    public Reply test(User caller, Model model, Optional<String> unsavedKey) throws InterruptedException {
        caller.requireAdmin("test a model");
        var problems = new Problems();
        model.check("", problems);
        problems.throwAs(Failure.VALIDATION);
        List<Message> greeting = List.of(new Message.FromUser("Say hello in a few words."));
        Optional<Function<String, HttpValue>> key =
                unsavedKey.map(typed -> prefix -> new HttpValue.Unsaved(typed, prefix));
        return reply(
                new ModelRequest(model, "", greeting, List.of(), GenerationOptions.plain(256), 1),
                TextListener.NOBODY,
                new Effort(_ -> 0, Duration.ofSeconds(60), key.or(() -> storedKey(model))));
    }

    private Reply reply(ModelRequest turn, TextListener listener, Effort effort) throws InterruptedException {
        Optional<Protocol> protocol = Protocol.of(turn.model().provider());
        return protocol.isEmpty()
                ? ScriptedModel.reply(turn, scripts, listener)
                : insist(protocol.get(), turn, listener, effort);
    }

    private Reply insist(Protocol protocol, ModelRequest turn, TextListener listener, Effort effort)
            throws InterruptedException {
        Set<Quirk> known = quirks.get(turn.model());
        if (!turn.model().supports().temperature()) known.add(Quirk.NO_TEMPERATURE);
        Set<Quirk> tried = new HashSet<>(known);
        for (int failures = 0; ; ) {
            try {
                Reply reply = ask(protocol, turn, tried, listener, effort);
                // Only now, as a refusal may have had the word in it for another reason.
                known.addAll(tried);
                return reply;
            } catch (ProviderError fault) {

                listener.withdraw();
                if (fault.kind() == ProviderError.Kind.TOOL_USE_FAILED)
                    return Reply.refusedCall(fault.attemptedCall(), fault.getMessage(), Usage.NONE);
                List<Quirk> learnt = Stream.of(Quirk.values())
                        .filter(quirk -> !tried.contains(quirk) && quirk.isNamedBy(fault))
                        .toList();
                tried.addAll(learnt);
                if (!learnt.isEmpty()) continue;
                if (failures >= effort.retries().applyAsInt(fault)) throw fault.asFailure(turn.model(), failures + 1);
                // The random part keeps agents that failed together from coming back together.
                long backoff = Math.round(FIRST_PAUSE.toMillis()
                        * (1L << failures++)
                        * ThreadLocalRandom.current().nextDouble(0.8, 1.2));
                Thread.sleep(Math.max(backoff, fault.pause().toMillis()));
            }
        }
    }

    private Reply ask(Protocol protocol, ModelRequest turn, Set<Quirk> known, TextListener listener, Effort effort)
            throws InterruptedException {
        Model model = turn.model();
        Map<String, HttpValue> headers = new HashMap<>(protocol.headers(effort.key()));
        headers.put("Content-Type", new HttpValue.Plain("application/json"));
        var body = Optional.of(Json.bytes(protocol.body(turn, known)));
        try {
            return network.sendTrusted(
                    new HttpRequest(
                            "POST", model.url(protocol.path(model)), List.of(), headers, body, effort.timeout()),
                    answer -> ResponseReader.read(answer, protocol.reader(turn, listener)));
        } catch (IOException e) {
            throw ProviderError.of(e);
        } catch (Failure cannotSend) {
            throw new Failure(
                    Failure.MODEL, "The model %s can't be used: %s".formatted(model.name(), cannotSend.getMessage()));
        }
    }
}
