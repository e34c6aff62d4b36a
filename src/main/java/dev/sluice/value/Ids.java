package dev.sluice.value;

import java.math.BigInteger;
import java.security.SecureRandom;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/** New ids and the times that things are created at. */
public final class Ids {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final AtomicLong LAST_MICROS = new AtomicLong();

    private static final Pattern NUMBER = Pattern.compile("0|-?[1-9]\\d{0,64}");

    private Ids() {}

    /** The time, later than any that this gave before, so that creation times are also the order of creation. */
    public static Instant now() {
        long micros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        return Instant.EPOCH.plus(LAST_MICROS.updateAndGet(last -> Math.max(micros, last + 1)), ChronoUnit.MICROS);
    }

    /** Reserves a time that was derived from {@link #now}, so that later calls to that return later times. */
    public static Instant taken(Instant time) {
        LAST_MICROS.accumulateAndGet(ChronoUnit.MICROS.between(Instant.EPOCH, time), Math::max);
        return time;
    }

    /** A version 7 UUID (RFC 9562, with the fraction of the millisecond), which sorts by time. */
    public static UUID at(Instant time) {
        long fraction = time.get(ChronoField.MICRO_OF_SECOND) % 1_000;
        return new UUID(time.toEpochMilli() << 16 | 0x7000 | fraction * 4, RANDOM.nextLong() >>> 2 | Long.MIN_VALUE);
    }

    /** The time that {@link #at} was given. */
    public static Instant timeOf(UUID id) {
        long bits = id.getMostSignificantBits();
        return Instant.ofEpochMilli(bits >>> 16).plus((bits & 0xFFF) / 4, ChronoUnit.MICROS);
    }

    /** Sorts after every id from before that millisecond, and before all others. */
    public static UUID firstAt(Instant time) {
        return new UUID(time.toEpochMilli() << 16, 0);
    }

    /** Whether an id is a whole number, in its one spelling. */
    public static boolean isNumber(String id) {
        return NUMBER.matcher(id).matches();
    }

    /** Ids that are numbers are in their own order, and before all others. */
    public static int compare(String a, String b) {
        if (isNumber(a) != isNumber(b)) return isNumber(a) ? -1 : 1;
        return isNumber(a) ? new BigInteger(a).compareTo(new BigInteger(b)) : a.compareTo(b);
    }

    /** 256 random bits, for keys and passwords. */
    public static String token() {
        byte[] bits = new byte[32];
        RANDOM.nextBytes(bits);
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bits);
    }
}
