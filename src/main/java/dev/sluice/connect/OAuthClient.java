package dev.sluice.connect;

import java.net.URI;

/**
 * Sluice as a client of one provider. This is a stored format.
 *
 * @param secret one that the provider gave when Sluice registered, or empty
 * @param postsSecret whether a secret goes in the form, and not in a Basic header
 */
record OAuthClient(URI tokenEndpoint, String id, String secret, boolean postsSecret) {
    @Override
    public String toString() {
        return "OAuthClient";
    }
}
