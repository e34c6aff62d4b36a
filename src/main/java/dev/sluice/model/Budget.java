package dev.sluice.model;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** How much may be used. What is null has no limit. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Budget(@Nullable Long tokens, @Nullable BigDecimal cost) {
    public static final Budget NONE = new Budget(null, null);

    public Budget after(Usage used) {
        return new Budget(
                tokens == null ? null : tokens - used.tokens(), cost == null ? null : cost.subtract(used.cost()));
    }

    @JsonIgnore
    public boolean isSpent() {
        return (tokens != null && tokens <= 0) || (cost != null && cost.signum() <= 0);
    }

    /** The lower of each limit. */
    public Budget within(Budget other) {
        return new Budget(least(tokens, other.tokens), least(cost, other.cost));
    }

    private static <T extends Comparable<T>> @Nullable T least(@Nullable T one, @Nullable T other) {
        return one == null || (other != null && other.compareTo(one) < 0) ? other : one;
    }

    /** The usage that would use up all of it. */
    public Usage inFull() {
        return new Usage(requireNonNullElse(tokens, 0L), 0, requireNonNullElse(cost, BigDecimal.ZERO));
    }

    public Budget dividedBy(int shares) {
        return new Budget(
                tokens == null ? null : (Long) (tokens / shares),
                cost == null ? null : cost.divide(BigDecimal.valueOf(shares), java.math.MathContext.DECIMAL64));
    }
}
