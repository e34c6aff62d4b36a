package dev.sluice.bench.stress;

import static java.util.stream.Collectors.joining;

import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * One way to come to a limit.
 *
 * @param limit the first cell of its row in docs/limits.md
 * @param setUp gives the work of each caller, by their number
 */
record Case(String limit, String what, Supplier<IntFunction<Outcome>> setUp) {
    static final int MB = 1 << 20;

    /** Text that doesn't compress, and has words. */
    static String text(int length) {
        var random = new Random(length);
        char[] letters = new char[length];
        for (int i = 0; i < length; i++) letters[i] = i % 9 == 8 ? ' ' : (char) ('a' + random.nextInt(26));
        return new String(letters);
    }

    static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    /** The items of a list, with each number in the place of every #. */
    static String times(int count, String item) {
        return IntStream.range(0, count)
                .mapToObj(i -> item.replace("#", String.valueOf(i)))
                .collect(joining(","));
    }
}
