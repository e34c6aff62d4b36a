package dev.sluice.data.knowledge;

import dev.sluice.access.User;
import dev.sluice.data.DataReader;
import dev.sluice.data.DataWriter;
import dev.sluice.data.Query;
import dev.sluice.data.classes.BuiltInClasses;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.Op;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.filter.Sort;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One namespace of memory.
 *
 * @param owner the id of the user or guest that it belongs to, or empty where it is shared
 * @param account the id of the user, or of the service account that the guest comes through
 * @param readsShared whether the shared entries are read too, except where the owner has one with the same key
 */
public record MemoryNamespace(String name, String owner, String account, boolean readsShared) {
    public static final int MAX_KEY = 200;
    public static final int MAX_VALUE = 10_000;
    private static final int MAX_ENTRIES = 10_000;
    private static final NameBasedIds ENTRIES = new NameBasedIds(BuiltInClasses.MEMORY);
    private static final Sort NEWEST = new Sort(List.of(new Sort.By(PropertyPath.of(ObjectClass.UPDATED_AT), true)));

    public static MemoryNamespace shared(String name) {
        return new MemoryNamespace(name, "", "", false);
    }

    public static MemoryNamespace personal(String name, User owner, User account) {
        return new MemoryNamespace(name, owner.id().toString(), account.id().toString(), false);
    }

    public MemoryNamespace readingShared() {
        return new MemoryNamespace(name, owner, account, true);
    }

    public static String requireName(String name) {
        if (!name.matches("[\\p{L}\\p{N}_.:-]{1,64}"))
            throw Failure.validation(
                    "%s is no namespace, which is 1 to 64 letters, digits and _ . : -".formatted(Json.quoted(name)));
        return name;
    }

    public UUID idOf(String key) {
        return ENTRIES.id(name, owner, Texts.fold(key.strip()));
    }

    private Filter all() {
        return Filter.Test.in(BuiltInClasses.MEMORY.writable("namespace"), List.of(name))
                .and(Filter.Test.in(
                        BuiltInClasses.MEMORY.writable("owner"), readsShared ? List.of(owner, "") : List.of(owner)));
    }

    /** One that has expired is gone at once, though only the daily sweep deletes it. */
    private Filter unexpired(Instant now) {
        PropertyPath expires = PropertyPath.of(BuiltInClasses.MEMORY.writable("expires"));
        return all().and(new Filter.Any(List.of(
                new Filter.Test(expires, Op.IS_EMPTY, Set.of()),
                new Filter.Test(expires, Op.GT, Set.of(Json.of(now.toString()))))));
    }

    /** The latest first. A shared entry that one of the owner's hides still counts towards the offset and the limit. */
    public List<JsonNode> list(int offset, int limit, Instant now, DataReader database) {
        List<JsonNode> page =
                database.find(new Query(BuiltInClasses.MEMORY, unexpired(now), NEWEST, offset, limit, null));
        if (!readsShared || page.stream().noneMatch(MemoryNamespace::isShared)) return page;
        Function<JsonNode, String> ownId =
                entry -> idOf(entry.path("key").stringValue()).toString();
        Filter sameKeys = Filter.Test.in(
                ObjectClass.ID,
                page.stream().filter(MemoryNamespace::isShared).map(ownId).toList());
        Set<String> hiding =
                database.find(Query.of(BuiltInClasses.MEMORY, sameKeys.and(unexpired(now)), limit)).stream()
                        .map(ownId)
                        .collect(Collectors.toSet());
        return page.stream()
                .filter(entry -> !isShared(entry) || !hiding.contains(ownId.apply(entry)))
                .toList();
    }

    private static boolean isShared(JsonNode entry) {
        return entry.path("owner").stringValue("").isEmpty();
    }

    public long count(Instant now, DataReader database) {
        return database.count(Query.of(BuiltInClasses.MEMORY, unexpired(now), 0));
    }

    /** A key's case doesn't count. */
    public Optional<JsonNode> read(String key, Instant now, DataReader database) {
        Filter one = Filter.Test.in(ObjectClass.ID, List.of(idOf(key).toString()));
        return database.find(Query.of(BuiltInClasses.MEMORY, one.and(unexpired(now)), 1)).stream()
                .findFirst()
                .or(() -> readsShared ? shared(name).read(key, now, database) : Optional.empty());
    }

    /** Gives the entry's id. */
    public UUID write(String key, String value, @Nullable Instant expires, Instant now, User by, DataWriter database) {
        if (key.isBlank() || key.length() > MAX_KEY || value.isBlank() || value.length() > MAX_VALUE)
            throw Failure.validation(
                    "A key has 1 to %d characters, and a value 1 to %,d.".formatted(MAX_KEY, MAX_VALUE));
        ENTRIES.lock(database);
        UUID id = idOf(key);
        boolean exists = ENTRIES.find(id, database).isPresent();
        if (!exists && new MemoryNamespace(name, owner, account, false).count(now, database) >= MAX_ENTRIES)
            throw Failure.limit(
                    "A namespace can have at most %,d entries. Write over one that is there.".formatted(MAX_ENTRIES));
        ObjectNode values = Json.object()
                .put("namespace", name)
                .put("owner", owner)
                .put("account", account)
                .put("key", key.strip())
                .put("value", value)
                .put("expires", expires == null ? null : expires.toString());
        database.save(List.of(ENTRIES.put(id, exists, values, now, by)), now);
        return id;
    }
}
