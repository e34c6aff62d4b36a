package dev.sluice.flow.setting;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.flow.Flow;
import dev.sluice.script.Code;
import dev.sluice.script.Env;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Typed;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Shapes;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds which of the installation's values a flow reads. */
public final class EnvReads {
    /** By identity, as each step that reads one asks. */
    private static final LoadingCache<Flow, Set<String>> OF_FLOWS = Caffeine.newBuilder()
            .weakKeys()
            .build(flow -> Collections.unmodifiableSet(new TreeSet<>(Shapes.all(Record.class, flow)
                    .flatMap(EnvReads::ofPart)
                    .filter(name -> !name.isEmpty())
                    .toList())));

    private EnvReads() {}

    /** In order, and without those of the flows and models that it uses. */
    public static Set<String> of(Flow flow) {
        return OF_FLOWS.get(flow);
    }

    /** Those of one part of a flow, without the parts inside it. An empty one stands for a use of $env that names none. */
    public static Stream<String> ofPart(Object part) {
        return switch (part) {
            case Binding<?> binding -> Env.namesIn(binding.template());
            case Typed declared -> Env.namesIn(Json.of(declared.defaultValue()));
            case Script script ->
                Failure.attempt(() -> Code.of(script.text())).stream().flatMap(code -> code.envNames().stream());
            default -> Stream.empty();
        };
    }
}
