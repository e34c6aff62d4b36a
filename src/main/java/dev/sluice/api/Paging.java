package dev.sluice.api;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.Failure;
import dev.sluice.value.Page;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code limit} and {@code after} of a list route. */
public record Paging(HttpServletRequest request) {
    public int limit() {
        String limit = requireNonNullElse(request.getParameter("limit"), "100");
        if (!limit.matches("0*[1-9]\\d{0,3}") || Integer.parseInt(limit) > Page.MAX_SIZE)
            throw Failure.validation("limit must be a number from 1 to %d.".formatted(Page.MAX_SIZE));
        return Integer.parseInt(limit);
    }

    public @Nullable String after() {
        return request.getParameter("after");
    }

    public <T> Page<T> slice(List<T> all) {
        return Page.slice(all, after(), limit());
    }
}
