package dev.sluice.plugin;

import dev.sluice.value.PluginApi;
import dev.sluice.value.PluginFaults;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives one plug-in the JDK, Sluice's API with the libraries that its signatures name, and its own jar. It sees none of
 * Sluice's other libraries, so it can bundle any version of them.
 */
final class PluginClassLoader extends URLClassLoader {
    static final String SLUICE = "dev.sluice.";

    private static final List<String> SHARED_LIBRARIES = List.of(
            "tools.jackson.core.", "tools.jackson.databind.", "com.fasterxml.jackson.annotation.", "org.jspecify.");

    static {
        registerAsParallelCapable();
    }

    PluginClassLoader(Path jar) throws MalformedURLException {
        super(
                PluginFaults.LOADER_PREFIX + jar.getFileName(),
                new URL[] {jar.toUri().toURL()},
                getPlatformClassLoader());
    }

    /** Sluice's copy comes first, so that a jar which bundles the API or Jackson by mistake still works. */
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> shared = shared(name);
        return shared != null ? shared : super.loadClass(name, resolve);
    }

    static @Nullable Class<?> shared(String name) {
        boolean isLibrary = SHARED_LIBRARIES.stream().anyMatch(name::startsWith);
        if (!isLibrary && !name.startsWith(SLUICE)) return null;
        try {
            Class<?> type = Class.forName(name, false, PluginClassLoader.class.getClassLoader());
            return isLibrary || type.isAnnotationPresent(PluginApi.class) ? type : null;
        } catch (ClassNotFoundException _) {
            return null;
        }
    }
}
