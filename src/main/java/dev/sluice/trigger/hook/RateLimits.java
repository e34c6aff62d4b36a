package dev.sluice.trigger.hook;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.ConsumptionProbe;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HexFormat;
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
        ConsumptionProbe probe =
                buckets.get(new Caller(automation, perMinute, network(address))).tryConsumeAndReturnRemaining(1);
        if (!probe.isConsumed())
            throw Failure.busy(
                    "This endpoint takes %s a minute from one address.".formatted(Texts.count(perMinute, "call")),
                    Duration.ofNanos(probe.getNanosToWaitForRefill()).plusMillis(1));
    }

    /** One IPv6 subscriber has all the addresses of a /64. */
    private static String network(String address) {
        try {
            byte[] bytes = InetAddress.ofLiteral(address).getAddress();
            return HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, 8));
        } catch (IllegalArgumentException _) {
            return ""; // a proxy's word for an address that it doesn't know
        }
    }
}
