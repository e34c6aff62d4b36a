package dev.sluice.value;

import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** The bounds of a decimal. Without them, rounding 1e999999999 would take minutes. */
final class Decimals {
    /** On either side of the point. */
    static final int MAX_DIGITS = 400;

    private Decimals() {}

    static BigDecimal of(BigDecimal number, @Nullable Integer scale) {
        if (number.scale() > MAX_DIGITS || (long) number.precision() - number.scale() > MAX_DIGITS) {
            throw Failure.validation("must have at most %d digits on either side of the point".formatted(MAX_DIGITS));
        }
        return number.setScale(scale != null ? scale : Math.max(0, number.scale()), RoundingMode.HALF_UP);
    }
}
