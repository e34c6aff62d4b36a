package dev.sluice.flow.setting;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.flow.Flow;
import dev.sluice.script.Code;
import dev.sluice.script.Expression;
import dev.sluice.script.Template;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Typed;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Shapes;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Finds the secrets that bindings and code sign with. */
public final class SigningSecrets {
    /** By identity, as a loop may sign thousands of times. */
    private static final LoadingCache<Flow, Set<String>> OF_FLOWS = Caffeine.newBuilder()
            .weakKeys()
            .build(flow ->
                    Shapes.all(Record.class, flow).flatMap(SigningSecrets::of).collect(Collectors.toSet()));

    private SigningSecrets() {}

    /** Those of one part of a flow, without the parts inside it. */
    public static Stream<String> of(Object part) {
        Stream<Code> code = switch (part) {
            case Binding<?> binding -> inBindings(binding.template());
            case Typed declared -> inBindings(Json.of(declared.defaultValue()));
            case Script script -> Failure.attempt(() -> Code.of(script.text())).stream();
            default -> Stream.empty();
        };
        return code.flatMap(one -> one.secrets().stream()).distinct();
    }

    private static Stream<Code> inBindings(JsonNode template) {
        return Template.expressionsIn(template)
                .flatMap(expression ->
                        expression instanceof Expression.JavaScript script ? Stream.of(script.code()) : Stream.empty());
    }

    /** Publishing has checked that the flow's author may use the secrets that it names, and no others. */
    public static void requireNamedIn(Flow flow, String secret) {
        if (!OF_FLOWS.get(flow).contains(secret))
            throw Failure.permission("Only a secret that this flow names in $hmac can sign, and %s is not."
                    .formatted(Json.quoted(secret)));
    }
}
