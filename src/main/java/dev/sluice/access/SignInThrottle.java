package dev.sluice.access;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.ConsumptionProbe;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Slows down password guessing. An attempt is counted before its hash is computed, so parallel attempts gain nothing. */
public final class SignInThrottle {
    private static final Duration PERIOD = Duration.ofMinutes(15);
    private static final int TRIES = 10;

    /** An empty name or network matches any. Such a bucket allows more attempts, so that one guesser can't lock others out. */
    private record Guesser(String name, String network) {}

    private final LoadingCache<Guesser, Bucket> buckets = Caffeine.newBuilder()
            .expireAfterAccess(PERIOD)
            .maximumSize(200_000)
            .build(guesser -> {
                int tries = guesser.name().isEmpty() || guesser.network().isEmpty() ? 10 * TRIES : TRIES;
                return Bucket.builder()
                        .addLimit(limit -> limit.capacity(tries).refillGreedy(tries, PERIOD))
                        .build();
            });

    SignInThrottle() {}

    /** Makes the attempt unless there have been too many. Only failed attempts stay counted. */
    <T> Optional<T> attempt(String name, String address, Supplier<Optional<T>> attempt) {
        String who = "@" + Texts.fold(Texts.head(name, 200));
        String where = "@" + network(address);
        List<Bucket> counted = new ArrayList<>();
        for (Guesser guesser : List.of(new Guesser(who, where), new Guesser("", where), new Guesser(who, ""))) {
            Bucket bucket = buckets.get(guesser);
            ConsumptionProbe probe = bucket.tryConsumeAndReturnRemaining(1);
            if (!probe.isConsumed()) {
                counted.forEach(earlier -> earlier.addTokens(1));
                throw Failure.busy(
                        "There have been too many wrong passwords. Try again in a few minutes.",
                        Duration.ofNanos(probe.getNanosToWaitForRefill()));
            }
            counted.add(bucket);
        }
        Optional<T> found = attempt.get();
        if (found.isPresent()) counted.forEach(bucket -> bucket.addTokens(1));
        return found;
    }

    /** The address or, for IPv6, its /64, since one subscriber has all of those addresses. */
    public static String network(String address) {
        try {
            byte[] bytes = InetAddress.ofLiteral(address).getAddress();
            return HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, 8));
        } catch (IllegalArgumentException _) {
            return ""; // a proxy's word for an address that it doesn't know
        }
    }
}
