package dev.sluice.ui.kit;

import dev.sluice.access.User;

/** A record of the services that one screen, or one part of a screen, uses for the signed-in user. */
public interface ScreenServices {
    CurrentUser currentUser();

    default User caller() {
        return currentUser().get();
    }
}
