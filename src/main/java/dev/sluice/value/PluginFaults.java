package dev.sluice.value;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationTargetException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Turns what a plug-in's code throws into a failure that names the plug-in. Its code is known by its class loader's name. */
public final class PluginFaults {
    /** A plug-in's class loader is called this, followed by its jar's name. */
    public static final String LOADER_PREFIX = "plug-in ";

    /** The designer calls the same code at every redraw, and one stack trace of it in the log is enough. */
    private static final Set<String> LOGGED = ConcurrentHashMap.newKeySet();

    private PluginFaults() {}

    /** The name of the jar that the class is from. Nothing for a class of Sluice. */
    public static Optional<String> pluginOf(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return pluginOf(loader == null ? null : loader.getName());
    }

    private static Optional<String> pluginOf(@Nullable String loader) {
        return Optional.ofNullable(loader)
                .filter(name -> name.startsWith(LOADER_PREFIX))
                .map(name -> name.substring(LOADER_PREFIX.length()));
    }

    /**
     * The failure of the plug-in that threw this, or that called the code which did.
     *
     * @param boundary the search down the stack ends at this class, as its callers are not to blame for what it runs
     */
    public static Optional<Failure> blame(Throwable thrown, Class<?> boundary) {
        // The JIT leaves out the stack trace of an exception that is thrown often.
        Throwable traced = thrown.getStackTrace().length > 0 ? thrown : new Throwable();
        return Stream.of(traced.getStackTrace())
                .takeWhile(frame -> !frame.getClassName().equals(boundary.getName()))
                .flatMap(frame -> pluginOf(frame.getClassLoaderName()).stream())
                .findFirst()
                .map(plugin -> failure(plugin, thrown));
    }

    /** Calls a method of {@code owner}. If that is a plug-in's, and throws or returns null, {@code fallback} answers instead. */
    public static <T> T guard(Object owner, Supplier<T> method, Function<Failure, T> fallback) {
        Optional<String> plugin = pluginOf(owner.getClass());
        if (plugin.isEmpty()) return method.get();
        try {
            return requireNonNull(method.get(), "a method returned null");
        } catch (Throwable thrown) {
            return fallback.apply(failure(plugin.get(), thrown));
        }
    }

    /** As {@link #guard}, but it throws the plug-in's failure. */
    public static <T> T require(Object owner, Supplier<T> method) {
        return guard(owner, method, failure -> {
            throw failure;
        });
    }

    public static void guardVoid(Object owner, Runnable method, Consumer<Failure> onFault) {
        Optional<String> plugin = pluginOf(owner.getClass());
        try {
            method.run();
        } catch (Throwable thrown) {
            if (plugin.isEmpty()) throw thrown;
            onFault.accept(failure(plugin.get(), thrown));
        }
    }

    public static Failure failure(String plugin, Throwable thrown) {
        Throwable cause = unwrapped(thrown);
        String where = Stream.of(cause.getStackTrace()).limit(1).toList().toString();
        if (LOGGED.add(plugin + cause.getClass().getName() + where))
            LoggerFactory.getLogger(PluginFaults.class).error("The plug-in {} failed", plugin, cause);
        return failure(plugin, describe(cause));
    }

    public static Failure failure(String plugin, String cause) {
        return new Failure(Failure.PLUGIN, "The plug-in %s failed: %s".formatted(plugin, cause));
    }

    /** In one line that the database can store. */
    public static String describe(Throwable thrown) {
        Throwable cause = unwrapped(thrown);
        String text = cause instanceof Failure failure ? failure.getMessage() : cause.toString();
        return Texts.storable(Texts.shorten(text.replaceAll("\\s+", " "), 300));
    }

    private static Throwable unwrapped(Throwable thrown) {
        Throwable cause = thrown.getCause();
        boolean isWrapper =
                thrown instanceof InvocationTargetException || thrown instanceof ExceptionInInitializerError;
        return isWrapper && cause != null ? unwrapped(cause) : thrown;
    }
}
