package dev.sluice.value.shape;

import dev.sluice.value.Texts;
import java.util.SequencedMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * This process's {@link KindRegistry}. It is reached statically because a record's shape, which names its kinds, is
 * cached with its class, and because records read and write each other with no service at hand. So it is installed once,
 * before any flow is read. Until then it has the built-in kinds.
 */
public final class Kinds {
    private static final AtomicReference<@Nullable KindRegistry> INSTALLED = new AtomicReference<>();

    /** The scan waits until it is needed, as most commands read no flow. */
    private static final class BuiltIn {
        static final KindRegistry REGISTRY = KindRegistry.scanBuiltIn();
    }

    private Kinds() {}

    public static void install(KindRegistry registry) {
        if (!INSTALLED.compareAndSet(null, registry))
            throw new IllegalStateException("This process has loaded its plug-ins already");
    }

    public static KindRegistry builtIn() {
        return BuiltIn.REGISTRY;
    }

    static KindRegistry registry() {
        KindRegistry installed = INSTALLED.get();
        return installed != null ? installed : builtIn();
    }

    public static SequencedMap<String, Class<?>> of(Class<?> family) {
        return registry().of(family);
    }

    public static Kind kind(Class<?> type) {
        return registry().kind(type);
    }

    public static String label(Kind kind) {
        return kind.label().isEmpty() ? Texts.label(kind.name()) : kind.label();
    }
}
