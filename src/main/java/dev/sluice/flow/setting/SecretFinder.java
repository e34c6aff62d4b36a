package dev.sluice.flow.setting;

import dev.sluice.access.Secrets;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Scope;
import dev.sluice.flow.check.Check;
import dev.sluice.outbound.HttpValue;
import dev.sluice.value.Json;
import dev.sluice.value.Names;
import dev.sluice.value.shape.Binding;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * The secrets that a builder has written, at any depth, in a setting's JSON. What a binding yields is data, even if it looks like
 * one, and so is an object that has a key called secret among others.
 *
 * @param hasNames the JSON is an object of names and values, so it is not a secret itself
 */
public record SecretFinder(Binding<JsonNode> setting, boolean hasNames) {
    static final String HOW =
            "A secret is written { \"secret\": \"NAME\", \"prefix\": \"Bearer \" }, with \"personal\": true for each caller's own. Its name can't be a binding.";

    private static final Pattern IN_TEXT =
            Pattern.compile("\\{\\s*\"secret\"\\s*:\\s*\"\\w+\"\\s*(}|,\\s*\"(prefix|personal)\")");

    /** A node whose setting sends them. */
    public interface Sender {
        Optional<SecretFinder> secrets();

        /** Whether a binding decides which host it calls. */
        default boolean hasBoundHost() {
            return false;
        }
    }

    static boolean isSecret(JsonNode value) {
        return hasOnlyItsKeys(value)
                && Names.isName(value.path("secret").stringValue(""))
                && (!value.has("personal") || value.get("personal").isBoolean());
    }

    private static boolean hasOnlyItsKeys(JsonNode value) {
        return value.has("secret") && Set.of("secret", "prefix", "personal").containsAll(value.propertyNames());
    }

    static boolean isPersonal(JsonNode secret) {
        return secret.path("personal").booleanValue(false);
    }

    private Map<String, JsonNode> byPlace(Predicate<JsonNode> wanted) {
        Map<String, JsonNode> found = new LinkedHashMap<>();
        collect(setting.template(), "", wanted, found);
        return found;
    }

    private void collect(JsonNode value, String place, Predicate<JsonNode> wanted, Map<String, JsonNode> found) {
        if (wanted.test(value) && !(hasNames && place.isEmpty())) found.put(place, value);
        else if (value.isArray())
            for (int i = 0; i < value.size(); i++) collect(value.get(i), Json.pointer(place, i), wanted, found);
        else value.forEachEntry((key, inner) -> collect(inner, Json.pointer(place, key), wanted, found));
    }

    public Set<String> places() {
        return byPlace(SecretFinder::isSecret).keySet();
    }

    public List<String> ofTheTeam() {
        return names(false);
    }

    /** @param personal those that each caller has their own of, or else the team's */
    public List<String> names(boolean personal) {
        return byPlace(SecretFinder::isSecret).values().stream()
                .filter(secret -> isPersonal(secret) == personal)
                .map(secret -> secret.path("secret").stringValue())
                .distinct()
                .toList();
    }

    /**
     * The secrets by their JSON Pointers. A run that began under 0.1.0 has none, as that version sent them as plain data.
     *
     * @param resolved what the setting has resolved to
     */
    public Map<String, HttpValue.Secret> resolve(JsonNode resolved, Scope scope) {
        Map<String, HttpValue.Secret> secrets = new LinkedHashMap<>();
        if (scope.format() == RunFormat.V1) return secrets;
        byPlace(SecretFinder::isSecret)
                .forEach((place, secret) -> secrets.put(
                        place,
                        new HttpValue.Secret(
                                isPersonal(secret) ? scope.caller().id() : Secrets.TEAM,
                                secret.path("secret").stringValue(),
                                Json.spliced(resolved.at(place).path("prefix")))));
        return secrets;
    }

    /** For a setting that sends secrets: reports what was meant as a secret but would be sent as plain data. */
    public void check(Check check) {
        if (!byPlace(value -> hasOnlyItsKeys(value) && value.size() > 1 && !isSecret(value))
                .isEmpty()) check.mistake(setting, HOW);
        if (!byPlace(value -> IN_TEXT.matcher(value.stringValue("")).find()).isEmpty())
            check.mistake(
                    setting,
                    "Inside text, a secret would be sent as its name. Write an object, with the secret as one of its values.");
    }

    /** For a setting that can't send any. */
    public void refuse(Check check, String why) {
        if (!places().isEmpty()) check.mistake(setting, why);
    }
}
