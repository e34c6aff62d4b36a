package dev.sluice.nodes.agent.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.value.Texts;
import java.text.Normalizer;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;

/** Names of tools and arguments that every provider accepts. */
public final class ProviderSafeNames {
    private static final Pattern SAFE = Pattern.compile("[A-Za-z_][A-Za-z0-9_-]{0,63}");

    private ProviderSafeNames() {}

    /** The name itself if it will do. Otherwise what can be spelled of it, and a hash that tells it from its look-alikes. */
    public static String of(String name, Set<String> taken) {
        if (SAFE.matcher(name).matches() && !taken.contains(name)) return name;
        String plain = Normalizer.normalize(name, Normalizer.Form.NFKD)
                .replaceAll("[^A-Za-z0-9_]", "")
                .replaceFirst("^\\d+", "");
        for (int n = 0; ; n++) {
            String hash = UUID.nameUUIDFromBytes((name + " " + n).getBytes(UTF_8))
                    .toString()
                    .substring(0, 6);
            String candidate = Texts.head(plain, 57) + "_" + hash;
            if (!taken.contains(candidate)) return candidate;
        }
    }
}
