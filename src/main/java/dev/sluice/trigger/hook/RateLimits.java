package dev.sluice.trigger.hook;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.access.SignInThrottle;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.ConsumptionProbe;
import java.time.Duration;
import java.util.UUID;

/** How often each address has called each public trigger on this server. */
public final class RateLimits {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private record Caller(UUID automation, int perMinute, String network) {}

    /** A bucket that is left alone for a minute is full, so nothing is lost with it. */
    private final LoadingCache<Caller, Bucket> buckets = Caffeine.newBuilder()
            .expireAfterAccess(MINUTE)
            .maximumSize(200_000)
            .build(caller -> Bucket.builder()
                    .addLimit(limit -> limit.capacity(caller.perMinute()).refillGreedy(caller.perMinute(), MINUTE))
                    .build());

    public void count(UUID automation, int perMinute, String address) {
        ConsumptionProbe probe = buckets.get(new Caller(automation, perMinute, SignInThrottle.network(address)))
                .tryConsumeAndReturnRemaining(1);
        if (!probe.isConsumed())
            throw Failure.busy(
                    "This endpoint takes %s a minute from one address.".formatted(Texts.count(perMinute, "call")),
                    Duration.ofNanos(probe.getNanosToWaitForRefill()).plusMillis(1));
    }
}
