package dev.sluice.model;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.access.User;
import dev.sluice.model.protocol.Protocol;
import dev.sluice.model.protocol.ProviderError;
import dev.sluice.model.protocol.Quirk;
import dev.sluice.outbound.FormBodies;
import dev.sluice.script.Scripts;
import dev.sluice.value.Failure;
import dev.sluice.value.Problems;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Asks a model for its next reply, and retries after temporary errors. */
@Service
public class Models {
    /** The transcription route tells an audio format by its file extension. */
    private static final Map<String, String> AUDIO_ENDINGS = Map.of(
            "webm", "webm", "ogg", "ogg", "mp4", "mp4", "x-m4a", "m4a", "m4a", "m4a", "mpeg", "mp3", "mp3", "mp3",
            "wav", "wav", "x-wav", "wav", "flac", "flac");

    private static final Duration FIRST_PAUSE = Duration.ofMillis(500);

    /** What is learnt of a model holds whatever Sluice calls it. */
    private record Served(
            Provider provider,
            @Nullable String baseUrl,
            @Nullable String model) {}

    private final ProviderClient client;
    private final Scripts scripts;
    private final Cache<Served, Quirks> learnt =
            Caffeine.newBuilder().maximumSize(1_000).build();

    Models(ProviderClient client, Scripts scripts) {
        this.client = client;
        this.scripts = scripts;
    }

    /** Throws a {@code model} failure that names the cause. */
    public Reply reply(ModelRequest request, RetryPolicy retryPolicy, TextListener listener)
            throws InterruptedException {
        return reply(request, Optional.empty(), retryPolicy.timeout(), retryPolicy::retriesAfter, listener);
    }

    /** Asks for a word or two, once, so that an admin learns at once whether a connection works. */
    public Reply test(User caller, Model model, Optional<String> unsavedKey) throws InterruptedException {
        caller.requireAdmin("test a model");
        var problems = new Problems();
        model.check("", problems);
        problems.throwAs(Failure.VALIDATION);
        var greeting = ModelRequest.of(
                model, "Say hello in a few words.", GenerationOptions.plain(GenerationOptions.WITHOUT_THINKING));
        return reply(greeting, unsavedKey, Duration.ofMinutes(2), _ -> 0, TextListener.NOBODY);
    }

    private Reply reply(
            ModelRequest request,
            Optional<String> unsavedKey,
            Duration timeout,
            ToIntFunction<ProviderError> retries,
            TextListener listener)
            throws InterruptedException {
        Optional<Protocol> protocol = Protocol.of(request.model().provider());
        return protocol.isEmpty()
                ? ScriptedModel.reply(request, scripts, listener)
                : askWithRetries(
                        new ReplyAttempt(client, protocol.get(), unsavedKey, timeout), request, retries, listener);
    }

    private Reply askWithRetries(
            ReplyAttempt attempt, ModelRequest request, ToIntFunction<ProviderError> retries, TextListener listener)
            throws InterruptedException {
        Model model = request.model();
        var served = new Served(model.provider(), model.baseUrl(), model.model());
        Quirks quirks = learnt.get(served, _ -> Quirks.NONE);
        Usage discarded = Usage.NONE;
        for (int failures = 0; ; ) {
            try (var _ = Memory.scope()) {
                ReplyAttempt.Result result = attempt.make(request, quirks, listener);
                Reply reply = result.reply();
                // Remember the quirks only after a success, as an error may have mentioned an option for another
                // reason.
                Quirks shown = reachedCap(reply, quirks.cap(request)) && reply.isEmpty()
                        ? result.quirks().with(Set.of(Quirk.THINKS))
                        : result.quirks();
                learnt.asMap().merge(served, shown, Quirks::mergedWith);
                if (!reachedCap(reply, quirks.cap(request)) || shown.cap(request) <= quirks.cap(request))
                    return reply.withUsage(reply.usage().plus(discarded));
                listener.withdraw();
                discarded = reply.usage();
                quirks = shown;
            } catch (ProviderError error) {
                listener.brokeOff();
                if (error.kind() == ProviderError.Kind.TOOL_USE_FAILED)
                    return Reply.refusedCall(error.attemptedCall(), error.getMessage(), discarded);
                Optional<Quirks> other = quirks.after(error, request);
                quirks = other.orElse(quirks);
                if (other.isPresent()) continue;
                if (failures >= retries.applyAsInt(error)) throw error.asFailure(model, failures + 1);
                // Jitter keeps agents that failed together from retrying together.
                long backoff = Math.round(FIRST_PAUSE.toMillis()
                        * (1L << failures++)
                        * ThreadLocalRandom.current().nextDouble(0.8, 1.2));
                Thread.sleep(Math.max(backoff, error.pause().toMillis()));
            }
        }
    }

    /** A reply that ends well short of the cap was cut by the window, and a higher cap would not help. */
    private static boolean reachedCap(Reply reply, int cap) {
        long written = reply.usage().outputTokens();
        return reply.stop() == Reply.Stop.MAX_TOKENS && (written == 0 || written > cap * 0.9);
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
        return client.read(
                new ProviderRequest(model, "/audio/transcriptions", form, Duration.ofMinutes(3)),
                said -> said.path("text")
                        .stringValueOpt()
                        .orElseThrow(() -> ProviderError.wrongProtocol(said))
                        .strip());
    }
}
