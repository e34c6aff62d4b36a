package dev.sluice.connect;

import java.net.URI;

/**
 * Sluice as a client of one provider. This is a stored format.
 *
 * @param resource what the MCP server calls itself, which tokens are asked for
 * @param secret one that the provider gave when Sluice registered, or empty
 * @param postsSecret whether a secret goes in the form, and not in a Basic header
 */
record OAuthClient(URI tokenEndpoint, String resource, String id, String secret, boolean postsSecret) {
    @Override
    public String toString() {
        return "OAuthClient";
    }
}
