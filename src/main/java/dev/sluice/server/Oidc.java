package dev.sluice.server;

import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The OpenID Connect provider that people sign in with.
 *
 * @param label what the sign-in page calls it
 * @param rolesClaim a claim's name, or a JSON Pointer into the claims
 * @param roleOf pairs of a value of that claim and a role. With none, each value is a role
 */
public record Oidc(
        String issuer,
        String clientId,
        @Nullable String clientSecret,
        List<String> scopes,
        String label,
        String rolesClaim,
        List<Map.Entry<String, String>> roleOf) {
    static @Nullable Oidc from(Function<String, Optional<String>> setting) {
        String issuer = setting.apply("OIDC_ISSUER").orElse(null);
        if (issuer == null) return null;
        Settings.require(
                issuer.matches("https://\\S+|http://(localhost|127\\.0\\.0\\.1|\\[::1])([:/]\\S*)?"),
                "SLUICE_OIDC_ISSUER must look like https://id.example.com. Only a loopback address may be http.");
        String clientId = setting.apply("OIDC_CLIENT_ID").orElse("");
        Settings.require(!clientId.isEmpty(), "With SLUICE_OIDC_ISSUER, set SLUICE_OIDC_CLIENT_ID.");
        List<Map.Entry<String, String>> roleOf = setting.apply("OIDC_ROLES").stream()
                .flatMap(pairs -> Stream.of(pairs.split(",")))
                .map(pair -> {
                    Settings.require(
                            pair.matches(".*\\S.*=\\s*[^=\\s]+\\s*"),
                            "SLUICE_OIDC_ROLES takes pairs such as it-staff=admin,sales=support, not %s."
                                    .formatted(pair));
                    return Map.entry(
                            pair.substring(0, pair.lastIndexOf('=')).strip(),
                            pair.substring(pair.lastIndexOf('=') + 1).strip());
                })
                .toList();
        return new Oidc(
                issuer,
                clientId,
                setting.apply("OIDC_CLIENT_SECRET").orElse(null),
                Texts.words("openid " + setting.apply("OIDC_SCOPES").orElse("profile email")).stream()
                        .distinct()
                        .toList(),
                setting.apply("OIDC_LABEL").orElse("single sign-on"),
                setting.apply("OIDC_ROLES_CLAIM").orElse("roles"),
                roleOf);
    }

    public List<String> roles(JsonNode claims) {
        JsonNode claim = rolesClaim.startsWith("/") ? claims.at(rolesClaim) : claims.path(rolesClaim);
        // Anyone can type any address into their profile.
        if (rolesClaim.equals("email") && !claims.path("email_verified").asBoolean(false)) return List.of();
        List<String> values = Json.items(claim).stream()
                .flatMap(value -> value.stringValueOpt().stream())
                .toList();
        return (roleOf.isEmpty()
                        ? values.stream()
                        : roleOf.stream()
                                .filter(pair -> values.contains(pair.getKey()))
                                .map(Map.Entry::getValue))
                .distinct()
                .toList();
    }

    @Override
    public String toString() {
        return "Oidc"; // it has the client's secret
    }
}
