package dev.sluice.nodes.agent.tool.data;

import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.Persist;
import dev.sluice.flow.variable.TrackedObject;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a model calls the objects of one tool. Where their ids are personal data that it may not see, it gets aliases, which tell nothing of them.
 *
 * @param secret what the aliases are made with, and null where it sees the ids
 */
record IdAliases(@Nullable UUID secret) {
    String of(String id) {
        return aliases().apply(id);
    }

    private UnaryOperator<String> aliases() {
        if (secret == null) return UnaryOperator.identity();
        var keyed = new HmacUtils(HmacAlgorithms.HMAC_SHA_256, secret.toString());
        return id -> UUID.nameUUIDFromBytes(keyed.hmac(id)).toString();
    }

    /** Among aliases a real id finds nothing, or the model could test a guess. */
    Function<String, Optional<TrackedObject>> finder(DataSourceAccess source) {
        if (secret == null) return source::find;
        UnaryOperator<String> aliases = aliases();
        Map<String, TrackedObject> byAlias = source.all().stream()
                .collect(Collectors.toMap(tracked -> aliases.apply(tracked.id()), tracked -> tracked));
        return alias -> Optional.ofNullable(byAlias.get(alias));
    }

    Persist.Outcome of(Persist.Outcome saved) {
        Map<String, String> ids = new LinkedHashMap<>();
        UnaryOperator<String> aliases = aliases();
        saved.ids().forEach((before, now) -> ids.put(aliases.apply(before), aliases.apply(now)));
        return new Persist.Outcome(saved.created(), saved.updated(), ids);
    }
}
