package dev.sluice.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.XmlJson;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;

/** The functions that worker.js has Java work out. They take and give only text, so no Java object gets in. Bytes are Base64. */
final class HostFunctions {
    private HostFunctions() {}

    /** The result after a "=", or the trouble after a "!". */
    static String answer(Supplier<String> work) {
        try {
            return "=" + work.get();
        } catch (Failure failure) {
            return "!" + failure.getMessage();
        }
    }

    static String call(String name, List<String> given) {
        return answer(() -> switch (name) {
            case "hash" ->
                Base64.getEncoder()
                        .encodeToString(Digests.hash(
                                given.getFirst(), Base64.getDecoder().decode(given.getLast())));
            case "uuid" -> UUID.randomUUID().toString();
            case "xml" -> Json.text(XmlJson.parse(given.getFirst(), Set.copyOf(given.subList(1, given.size()))));
            case "btoa" -> btoa(given.getFirst());
            case "atob" -> atob(given.getFirst());
            default -> throw new IllegalArgumentException(name);
        });
    }

    private static String btoa(String text) {
        if (text.chars().anyMatch(letter -> letter > 0xFF))
            throw Failure.validation(
                    "btoa takes only Latin-1. For any text, write new TextEncoder().encode(text).toBase64().");
        return Base64.getEncoder().encodeToString(text.getBytes(ISO_8859_1));
    }

    private static String atob(String base64) {
        try {
            return new String(Base64.getDecoder().decode(base64.replaceAll("[ \\t\\n\\f\\r]", "")), ISO_8859_1);
        } catch (IllegalArgumentException _) {
            throw Failure.validation("atob takes Base64, and %s is none.".formatted(Json.quoted(base64)));
        }
    }
}
