package dev.sluice.connect;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.net.URI;

/**
 * Sluice's registration as a client of one provider. This is a stored format.
 *
 * @param resource what an MCP server's tokens are asked for. Empty at Entra ID, which refuses it, and wants the scope with each request
 * @param scope what a sign-in asks for. Empty for the provider's default, and where a stored client has none
 * @param secret one that the provider gave when Sluice registered, or empty
 * @param postsSecret whether a secret goes in the form, and not in a Basic header
 */
record OAuthClient(
        URI tokenEndpoint,
        String resource,
        @JsonSetter(nulls = Nulls.AS_EMPTY) String scope,
        String id,
        String secret,
        boolean postsSecret) {
    OAuthClient postingSecret() {
        return new OAuthClient(tokenEndpoint, resource, scope, id, secret, true);
    }

    @Override
    public String toString() {
        return "OAuthClient";
    }
}
