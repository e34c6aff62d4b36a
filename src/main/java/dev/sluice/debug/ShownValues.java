package dev.sluice.debug;

import dev.sluice.data.classes.MessageClass;
import dev.sluice.rehearsal.CredentialFinder;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Values as the log shows them: cut to a size that a person can read, and without anything that looks like a credential. */
final class ShownValues {
    static final int MAX_TEXT = 2_000;
    static final int MAX_ITEMS = 100;
    private static final String HIDDEN = "[hidden]";

    /** About how many characters are left for the value that is being cut. */
    private long room;

    private ShownValues(long room) {
        this.room = room;
    }

    /** With a last item or key that says how many more a list or an object has. */
    static JsonNode cut(JsonNode value, int characters) {
        return new ShownValues(characters).cut(value);
    }

    private JsonNode cut(JsonNode value) {
        if (value.isString()) return Json.of(cut(value.stringValue()));
        room -= 8;
        if (value.isArray()) {
            ArrayNode items = Json.array();
            for (int i = 0; i < Math.min(value.size(), MAX_ITEMS) && room > 0; i++) items.add(cut(value.get(i)));
            return items.size() == value.size()
                    ? items
                    : items.add("… " + Texts.count(value.size() - items.size(), "more item"));
        }
        if (!value.isObject()) return value;
        ObjectNode some = Json.object();
        int hidden = 0;
        for (Map.Entry<String, JsonNode> one : value.properties()) {
            // What a chat's message records of its agent's calls is in the log as those calls.
            if (one.getKey().equals(MessageClass.TRACE) && value.has("role") && value.has("conversation")) {
                hidden++;
                continue;
            }
            // A long value must not hide the short ones beside it, so keys go on for a while after the room has run
            // out.
            if (some.size() == MAX_ITEMS || room < -MAX_TEXT) break;
            some.set(cut(one.getKey()), cut(one.getValue()));
        }
        int left = value.size() - hidden - some.size();
        return left == 0 ? some : some.put("…", Texts.count(left, "more key"));
    }

    private String cut(String text) {
        String head = Texts.head(text, Math.clamp(room, 100, MAX_TEXT));
        room -= head.length() + 4;
        return head.length() == text.length()
                ? text
                : head + "… " + Texts.count(text.length() - head.length(), "more character");
    }

    /** Stored secrets are in no journal. This is for what a builder has typed, or a server has answered, such as a token. */
    static JsonNode withoutCredentials(JsonNode values) {
        List<CredentialFinder.Found> found = CredentialFinder.in(values).stream()
                .sorted(Comparator.comparingInt(one -> -one.value().length()))
                .toList();
        if (found.isEmpty()) return values;
        return Json.map(values, key -> key, value -> {
            if (!value.isString()) return value;
            String text = value.stringValue();
            for (CredentialFinder.Found one : found)
                if (one.isSure() || one.text().equals(value.stringValue())) text = text.replace(one.value(), HIDDEN);
            return Json.of(text);
        });
    }
}
