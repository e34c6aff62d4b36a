package dev.sluice.api.chat;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.chat.ChatCredentials;
import jakarta.servlet.http.HttpServletRequest;

/** Who a request to a chat says it is from. */
final class RequestCredentials {
    private RequestCredentials() {}

    static ChatCredentials of(HttpServletRequest request) {
        return new ChatCredentials(requireNonNullElse(request.getHeader("Authorization"), ""), request.getRemoteAddr());
    }
}
