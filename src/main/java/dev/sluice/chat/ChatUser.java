package dev.sluice.chat;

import dev.sluice.access.Guest;
import dev.sluice.access.User;
import org.jspecify.annotations.Nullable;

/** Whoever is chatting: a user, or a guest through a service account. */
public record ChatUser(User account, @Nullable Guest guest) {
    User user() {
        return guest == null ? account : guest.withRolesOf(account);
    }
}
