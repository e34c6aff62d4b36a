package dev.sluice.flow.variable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.value.Json;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

class ValueEditTest {
    private static JsonNode value(Random random, int depth) {
        return switch (random.nextInt(depth == 0 ? 3 : 5)) {
            case 0 -> Json.parse(List.of("1", "1.0", "1.00", "null", "true").get(random.nextInt(5)));
            case 1, 2 -> Json.of(List.of("😀", "😁", "a").get(random.nextInt(3)).repeat(random.nextInt(300)));
            case 3 ->
                Json.array()
                        .addAll(Stream.generate(() -> value(random, depth - 1))
                                .limit(random.nextInt(5))
                                .toList());
            default -> {
                ObjectNode object = Json.object();
                for (int keys = random.nextInt(5); keys > 0; keys--)
                    object.set("k" + random.nextInt(6), value(random, depth - 1));
                yield object;
            }
        };
    }

    private static JsonNode changed(JsonNode value, Random random) {
        if (random.nextInt(8) == 0) return value(random, 2);
        if (value.isString()) {
            String text = value.stringValue();
            int at = text.offsetByCodePoints(0, random.nextInt(text.codePointCount(0, text.length()) + 1));
            return Json.of(text.substring(0, at) + (random.nextBoolean() ? "😁" : "a") + text.substring(at));
        }
        if (value instanceof ArrayNode list) {
            ArrayNode copy = Json.array().addAll(list);
            int at = random.nextInt(list.size() + 1);
            if (at == list.size() || random.nextBoolean()) return copy.insert(at, value(random, 1));
            return copy.set(at, changed(list.get(at), random));
        }
        if (!value.isObject()) return value(random, 0);
        String key = "k" + random.nextInt(6);
        ObjectNode copy = Json.copy(value);
        if (random.nextInt(3) == 0) copy.remove(key);
        return random.nextInt(4) == 0 ? copy : copy.set(key, changed(value.path(key), random));
    }

    @Test
    void aStoredEditGivesExactlyTheNewValue() {
        var random = new Random(19);
        Set<Class<?>> kinds = new HashSet<>();
        for (int i = 0; i < 5_000; i++) {
            JsonNode before = value(random, 3);
            JsonNode after = changed(before, random);
            ValueEdit edit = Json.read(Json.bytes(ValueEdit.between(before, after)), ValueEdit.class);
            kinds.add(edit.getClass());
            assertThat(Json.text(edit.on(before))).isEqualTo(Json.text(after));
        }
        assertThat(kinds).containsExactlyInAnyOrder(ValueEdit.class.getPermittedSubclasses());
    }
}
