package dev.sluice.flow.setting;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.access.Secrets;
import dev.sluice.access.User;
import dev.sluice.flow.Scope;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.outbound.HttpValue;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Inline;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Headers or query parameters. A secret counts only where the builder wrote it: what a binding yields is data, even if it
 * looks like one.
 */
@Inline
public record HttpFields(@Default("{}") Binding<JsonNode> json) implements Checked {
    /**
     * @param text the value or, with a secret, what goes in front of it
     * @param owner set if the secret is that user's own
     */
    public record Field(
            String name,
            String text,
            @Nullable String secret,
            @Nullable UUID owner) {
        public Field(String name, String text) {
            this(name, text, null, null);
        }

        public HttpValue toHttpValue() {
            return secret == null
                    ? new HttpValue.Plain(text)
                    : new HttpValue.Secret(requireNonNullElse(owner, Secrets.TEAM), secret, text);
        }
    }

    /** The items of a list, or the one value, without nulls. */
    public static Stream<String> texts(JsonNode value) {
        return Json.items(value).stream().filter(item -> !Json.isAbsent(item)).map(Json::spliced);
    }

    public boolean hasSecrets() {
        return json.template().valueStream().anyMatch(value -> value.has("secret"));
    }

    /** The team's. */
    public List<String> secrets() {
        return json.template()
                .valueStream()
                .filter(value -> !SecretFinder.isPersonal(value))
                .flatMap(value -> value.path("secret").stringValueOpt().stream())
                .toList();
    }

    /** @param repeating a list gives a field for each item, where otherwise they are joined by commas */
    public List<Field> resolve(Scope scope, boolean repeating) {
        return fields(scope.resolve(json), scope.caller(), repeating);
    }

    /** As headers outside any run, so without those that have a binding. */
    public List<Field> fixed(User caller) {
        ObjectNode plain = Json.object();
        json.template().forEachEntry((name, value) -> {
            if (!Binding.isIn(value)) plain.set(name, value);
        });
        return fields(plain, caller, false);
    }

    private List<Field> fields(JsonNode resolved, User caller, boolean repeating) {
        if (!resolved.isObject() && !resolved.isNull())
            throw Failure.validation("%s must be an object, not %s.".formatted(json.setting(), Json.quoted(resolved)));
        List<Field> fields = new ArrayList<>();
        resolved.forEachEntry((name, value) -> {
            JsonNode secret = json.template().path(name).path("secret");
            if (secret.isString())
                fields.add(new Field(
                        name,
                        Json.spliced(value.path("prefix")),
                        secret.stringValue(),
                        SecretFinder.isPersonal(json.template().path(name)) ? caller.id() : null));
            else if (repeating) texts(value).forEach(text -> fields.add(new Field(name, text)));
            else if (!value.isNull()) fields.add(new Field(name, texts(value).collect(joining(", "))));
        });
        return fields;
    }

    @Override
    public void check(Check check) {
        JsonNode template = json.template();
        if (!template.isObject() && !Binding.isBound(template))
            check.problem(this, "This must be an object of names and values.");
        template.forEachEntry((name, value) -> {
            if (value.has("secret") && !SecretFinder.isSecret(value)) check.problem(this, name, SecretFinder.HOW);
        });
        if (new SecretFinder(json, true)
                .places().stream().anyMatch(place -> !Json.parent(place).isEmpty()))
            check.mistake(
                    this,
                    "Here a secret has to be the whole value of a name. In a list or an object it would be sent as its name.");
    }
}
