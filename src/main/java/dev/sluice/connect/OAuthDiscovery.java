package dev.sluice.connect;

import dev.sluice.outbound.HttpRequest;
import dev.sluice.value.Json;
import java.net.URI;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What an OAuth provider and an MCP server behind it say of themselves, and what a sign-in there must ask for.
 *
 * @param metadata the provider's (RFC 8414)
 * @param resource what the MCP server calls itself, or empty
 * @param needed the scopes that the admin or else the server names
 */
record OAuthDiscovery(JsonNode metadata, String resource, List<String> needed) {
    static final String OFFLINE = "offline_access";

    /** For a provider of which only the address to sign in at is known. */
    static OAuthDiscovery undescribed(String authorizationUrl, List<String> scopes) {
        ObjectNode metadata = Json.object().put("authorization_endpoint", authorizationUrl);
        var provider = new OAuthDiscovery(metadata, "", scopes);
        // Entra ID gives no refresh token without it, and a provider that doesn't know it may refuse the sign-in.
        if (provider.isEntra()) metadata.putArray("scopes_supported").add(OFFLINE);
        return provider;
    }

    URI endpoint(String name) {
        return HttpRequest.url(metadata.path(name + "_endpoint").stringValue(""));
    }

    List<String> list(String key) {
        return metadata.path(key).valueStream().map(Json::spliced).toList();
    }

    /** By its path, as each of Microsoft's clouds and each external tenant has a host of its own. */
    boolean isEntra() {
        return metadata.path("authorization_endpoint").stringValue("").matches(".*/oauth2/v2\\.0/authorize(\\?.*)?");
    }

    /** Whether the provider is the one that the server has named. Entra ID answers for "common" or a domain with a tenant's id. */
    boolean isOf(String named) {
        return isEntra()
                ? withoutTenant(issuer()).equals(withoutTenant(named))
                : withoutSlash(issuer()).equals(withoutSlash(named));
    }

    /** Whether the {@code iss} that a sign-in came back with, which may be empty, is this provider's (RFC 9207). */
    boolean mayHaveSent(String iss) {
        if (iss.isEmpty())
            return !metadata.path("authorization_response_iss_parameter_supported")
                    .booleanValue(false);
        return issuer().contains("{tenantid}") ? isOf(iss) : issuer().equals(iss);
    }

    /** Entra ID and Cognito do PKCE and list no methods, so only a list without S256 says no. */
    boolean takesPkce() {
        return mayTake("code_challenge_methods_supported", "S256");
    }

    /** Those that are needed, and the one for a refresh token where the provider has it. */
    List<String> scopes() {
        Set<String> scopes = new LinkedHashSet<>(needed);
        if (isEntra() && scopes.isEmpty())
            scopes.add(resource.isEmpty() ? ".default" : withoutSlash(resource) + "/.default");
        List<String> known = list("scopes_supported");
        // Alone, it would take the place of the default scopes, and only an OpenID provider insists on it.
        if (known.contains(OFFLINE) && (!scopes.isEmpty() || known.contains("openid"))) scopes.add(OFFLINE);
        return List.copyOf(scopes);
    }

    /** The parameters of a sign-in that say what its tokens are for, and that they must be renewable. */
    Map<String, String> access(OAuthClient client) {
        Map<String, String> query = new HashMap<>();
        if (!client.scope().isEmpty()) query.put("scope", client.scope());
        if (!client.resource().isEmpty()) query.put("resource", client.resource());
        // Entra ID needs neither, and a prompt would stop everyone whose admin has consented for them.
        if (isEntra()) return query;
        // Google's word for offline_access. A provider must ignore a parameter that it doesn't know.
        query.put("access_type", "offline");
        // Without it, Google gives a refresh token only the first time, and an OpenID provider may give none.
        if (mayTake("prompt_values_supported", "consent")) query.put("prompt", "consent");
        return query;
    }

    private boolean mayTake(String key, String value) {
        return !metadata.hasNonNull(key) || list(key).contains(value);
    }

    private String issuer() {
        return metadata.path("issuer").stringValue("");
    }

    private static String withoutTenant(String issuer) {
        return withoutSlash(issuer).replaceFirst("(?<!/)/[^/]+/v2\\.0$", "/v2.0");
    }

    static String withoutSlash(String url) {
        return url.replaceFirst("/$", "");
    }
}
