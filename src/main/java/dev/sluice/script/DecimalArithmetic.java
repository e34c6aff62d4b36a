package dev.sluice.script;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import org.graalvm.polyglot.Value;

/** The arithmetic behind {@code $decimal}, in a script process. */
final class DecimalArithmetic {
    private static final int MAX_DIGITS = 1_000;
    private static final MathContext DIVISION = new MathContext(34, RoundingMode.HALF_UP);

    private DecimalArithmetic() {}

    /** Trouble goes back as text after a "!", so no Java object gets in. */
    static Object calculate(Value... arguments) {
        try {
            BigDecimal a = bounded(new BigDecimal(arguments[1].asString()));
            BigDecimal b = bounded(new BigDecimal(arguments[2].asString()));
            return bounded(
                            switch (arguments[0].asString()) {
                                case "plus" -> a.add(b);
                                case "minus" -> a.subtract(b);
                                case "times" -> a.multiply(b);
                                case "dividedBy" -> a.divide(b, DIVISION);
                                case "remainder" -> a.remainder(b);
                                case "power" -> power(a, b);
                                case "compare" -> BigDecimal.valueOf(a.compareTo(b));
                                default -> a.setScale(Math.clamp(b.intValueExact(), 0, 100), RoundingMode.HALF_UP);
                            })
                    .toPlainString();
        } catch (NumberFormatException _) {
            return "!$decimal needs numbers";
        } catch (ArithmeticException e) {
            return "!" + e.getMessage();
        }
    }

    private static BigDecimal power(BigDecimal base, BigDecimal exponent) {
        if (exponent.stripTrailingZeros().scale() > 0 || exponent.abs().compareTo(BigDecimal.valueOf(MAX_DIGITS)) > 0)
            throw new ArithmeticException("The exponent of a decimal must be a whole number up to " + MAX_DIGITS);
        int times = exponent.intValue();
        return times >= 0 && base.precision() * times <= MAX_DIGITS ? base.pow(times) : base.pow(times, DIVISION);
    }

    private static BigDecimal bounded(BigDecimal number) {
        if (number.precision() > MAX_DIGITS || Math.abs(number.scale()) > MAX_DIGITS)
            throw new ArithmeticException("Too many digits");
        return number;
    }
}
