package dev.sluice.server;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What this server has read of users, keys, secrets or connections, until any server changes one of those. */
public final class AccessCache<K, V extends @Nullable Object> {
    private volatile LoadingCache<K, V> current;

    /** @param load if it gives null, nothing is kept */
    public AccessCache(Cluster cluster, int maxSize, Function<K, V> load) {
        Supplier<LoadingCache<K, V>> empty =
                () -> Caffeine.newBuilder().maximumSize(maxSize).build(load::apply);
        current = empty.get();
        // Caffeine's invalidateAll misses an entry that is being loaded, so what was read just before the change would
        // stay.
        cluster.onChange(Cluster.Topic.ACCESS, () -> current = empty.get());
    }

    public V get(K key) {
        return current.get(key);
    }
}
