package dev.sluice.catalog.publish;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.value.Named;
import dev.sluice.value.Names;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.ShapeWriter;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What a change could break. Parts refer to each other only by name, so one that spells none of the changed names needs no second check. */
final class ImpactAnalysis {
    /** By identity. The catalog keeps each definition for as long as it is unchanged. */
    private static final LoadingCache<Object, Set<String>> TEXTS = Caffeine.newBuilder()
            .weakKeys()
            .build(definition -> texts(ShapeWriter.write(definition)).collect(Collectors.toSet()));

    private static final Pattern NOT_A_NAME = Pattern.compile("[^\\p{L}\\p{M}\\p{N}_]+");

    private final Set<String> names = new HashSet<>();

    ImpactAnalysis(ChangePlan plan) {
        CatalogSnapshot before = plan.before;
        before.models().values().stream()
                .filter(model -> !model.equals(plan.models.get(model.name())))
                .forEach(model -> names.add(model.name()));
        before.schema().classes().stream()
                .filter(dataClass -> !dataClass.equals(plan.classes.get(dataClass.name())))
                .forEach(dataClass -> names.add(dataClass.name()));
        plan.listedFlows.forEach(
                change -> Optional.ofNullable(change.stored()).ifPresent(stored -> names.add(stored.name())));
        names.addAll(Named.names(List.copyOf(plan.deletedFlows)));
        names.addAll(Named.names(plan.retiredFlows));
        names.addAll(plan.renames.flows().keySet());
        for (int known = 0; known < names.size(); ) {
            known = names.size();
            Stream.<Named>concat(
                            before.schema().classes().stream().map(DataClass::definition),
                            before.flows().values().stream().map(CatalogSnapshot.FlowVersion::flow))
                    .filter(this::reaches)
                    .forEach(part -> names.add(part.name()));
        }
    }

    /** @param definition a class's or a flow's, from before the change */
    boolean reaches(Named definition) {
        Set<String> texts = TEXTS.get(definition);
        return names.stream().anyMatch(name -> texts.contains(name) || texts.contains(inSql(name)));
    }

    private static Stream<String> texts(JsonNode value) {
        return value.isString()
                ? Stream.of(value.stringValue()).filter(Names::isName)
                : Stream.concat(value.valueStream().flatMap(ImpactAnalysis::texts), wordsOfQuery(value));
    }

    /** An SQL node names classes inside its query, and in any case. */
    private static Stream<String> wordsOfQuery(JsonNode value) {
        return value.path("type").stringValue("").equals("sql")
                ? NOT_A_NAME.splitAsStream(value.path("query").stringValue("")).map(ImpactAnalysis::inSql)
                : Stream.empty();
    }

    private static String inSql(String name) {
        return "sql " + Texts.fold(name);
    }

    boolean reaches(JsonNode draft) {
        if (names.isEmpty()) return false;
        if (draft.isString()) return names.contains(draft.stringValue());
        if (wordsOfQuery(draft)
                .anyMatch(word -> names.stream().anyMatch(name -> inSql(name).equals(word)))) return true;
        for (JsonNode part : draft) if (reaches(part)) return true;
        return false;
    }
}
