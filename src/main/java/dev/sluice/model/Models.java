package dev.sluice.model;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.access.Secrets;
import dev.sluice.access.User;
import dev.sluice.model.protocol.Protocol;
import dev.sluice.model.protocol.ProviderError;
import dev.sluice.model.protocol.Quirk;
import dev.sluice.model.protocol.ResponseReader;
import dev.sluice.outbound.FormBodies;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.outbound.HttpValue;
import dev.sluice.outbound.Network;
import dev.sluice.script.Scripts;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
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

/** Asks a model for its next reply, and retries after temporary errors. */
@Service
public class Models {
    /** The transcription route tells an audio format by its file extension. */
    private static final Map<String, String> AUDIO_ENDINGS = Map.of(
            "webm", "webm", "ogg", "ogg", "mp4", "mp4", "x-m4a", "m4a", "m4a", "m4a", "mpeg", "mp3", "mp3", "mp3",
            "wav", "wav", "x-wav", "wav", "flac", "flac");

    private static final Duration FIRST_PAUSE = Duration.ofMillis(500);

    /** How often to retry, the time-out of each try, and the API key to use. */
    private record Tries(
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
    public Reply reply(ModelRequest request, RetryPolicy retryPolicy, TextListener listener)
            throws InterruptedException {
        return reply(
                request,
                listener,
                new Tries(retryPolicy::retriesAfter, retryPolicy.timeout(), storedKey(request.model())));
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
                new Tries(_ -> 0, Duration.ofSeconds(60), key.or(() -> storedKey(model))));
    }

    private Reply reply(ModelRequest request, TextListener listener, Tries tries) throws InterruptedException {
        Optional<Protocol> protocol = Protocol.of(request.model().provider());
        return protocol.isEmpty()
                ? ScriptedModel.reply(request, scripts, listener)
                : askWithRetries(protocol.get(), request, listener, tries);
    }

    private Reply askWithRetries(Protocol protocol, ModelRequest request, TextListener listener, Tries tries)
            throws InterruptedException {
        Set<Quirk> known = quirks.get(request.model());
        if (!request.model().supports().temperature()) known.add(Quirk.NO_TEMPERATURE);
        Set<Quirk> tried = new HashSet<>(known);
        for (int failures = 0; ; ) {
            try (var _ = Memory.scope()) {
                Reply reply = ask(protocol, request, tried, listener, tries);
                // Remember the quirks only after a success, as an error may have mentioned an option for another
                // reason.
                known.addAll(tried);
                return reply;
            } catch (ProviderError error) {

                listener.withdraw();
                if (error.kind() == ProviderError.Kind.TOOL_USE_FAILED)
                    return Reply.refusedCall(error.attemptedCall(), error.getMessage(), Usage.NONE);
                List<Quirk> learnt = Stream.of(Quirk.values())
                        .filter(quirk -> !tried.contains(quirk) && quirk.isNamedBy(error))
                        .toList();
                tried.addAll(learnt);
                if (!learnt.isEmpty()) continue;
                if (failures >= tries.retries().applyAsInt(error)) throw error.asFailure(request.model(), failures + 1);
                // Jitter keeps agents that failed together from retrying together.
                long backoff = Math.round(FIRST_PAUSE.toMillis()
                        * (1L << failures++)
                        * ThreadLocalRandom.current().nextDouble(0.8, 1.2));
                Thread.sleep(Math.max(backoff, error.pause().toMillis()));
            }
        }
    }

    private Reply ask(Protocol protocol, ModelRequest request, Set<Quirk> known, TextListener listener, Tries tries)
            throws InterruptedException {
        Model model = request.model();
        Map<String, HttpValue> headers = new HashMap<>(protocol.headers(tries.key()));
        headers.put("Content-Type", new HttpValue.Plain("application/json"));
        // A file goes into it as base64, which is then copied into a text.
        Memory.take(request.messages().stream()
                .mapToLong(message -> message instanceof Message.ShownFile file ? 3L * file.content().length : 0)
                .sum());
        var body = Optional.of(Bytes.of(Json.bytes(protocol.body(request, known))));
        try {
            return network.sendTrusted(
                    new HttpRequest("POST", model.url(protocol.path(model)), List.of(), headers, body, tries.timeout()),
                    answer -> ResponseReader.read(answer, protocol.reader(request, listener)));
        } catch (IOException e) {
            throw ProviderError.of(e);
        } catch (Failure cannotSend) {
            throw new Failure(
                    Failure.MODEL, "The model %s can't be used: %s".formatted(model.name(), cannotSend.getMessage()));
        }
    }

    /** Speech to text, by OpenAI's {@code /audio/transcriptions} route, which many other servers have too. Someone is waiting, so it is tried once. */
    public String transcribe(Model model, String mediaType, Bytes audio) throws InterruptedException {
        String ending = AUDIO_ENDINGS.get(mediaType.replaceFirst("^(audio|video)/", ""));
        if (ending == null)
            throw Failure.validation(
                    "Send audio as the body, with a Content-Type such as audio/webm, audio/mp4, audio/mpeg, audio/ogg, audio/wav or audio/flac.");
        if (audio.size() == 0) throw Failure.validation("The recording is empty.");
        FormBodies.Body form = FormBodies.multipart(
                Map.of("model", requireNonNullElse(model.model(), ""), "response_format", "json"),
                "file",
                "speech." + ending,
                mediaType,
                audio);
        return new ProviderRequest(model, "/audio/transcriptions", form, Duration.ofMinutes(3))
                .send(
                        network,
                        said -> said.path("text")
                                .stringValueOpt()
                                .orElseThrow(() -> ProviderError.wrongProtocol(said))
                                .strip());
    }
}
