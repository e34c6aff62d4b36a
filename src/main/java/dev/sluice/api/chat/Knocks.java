package dev.sluice.api.chat;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.chat.Knock;
import jakarta.servlet.http.HttpServletRequest;

/** Who a request to a chat says it is from. */
final class Knocks {
    private Knocks() {}

    static Knock of(HttpServletRequest request) {
        return new Knock(requireNonNullElse(request.getHeader("Authorization"), ""), request.getRemoteAddr());
    }
}
