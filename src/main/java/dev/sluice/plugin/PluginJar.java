package dev.sluice.plugin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElseGet;

import dev.sluice.value.Failure;
import dev.sluice.value.PluginApi;
import dev.sluice.value.PluginFaults;
import dev.sluice.value.shape.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.AnnotationValue;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.invoke.MethodType;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * What a jar holds, read without running any of it.
 *
 * @param classes only those that mention Sluice. The rest, such as bundled libraries, are loaded when they are used
 * @param classFileVersion the highest among those
 */
record PluginJar(Manifest manifest, List<ClassModel> classes, int classFileVersion) {
    private static final String API_VERSION = "Sluice-Api-Version";
    private static final int MAJOR_VERSION_AT = 6;
    private static final int JAVA_TO_CLASS_FILE_VERSION = 44;

    static PluginJar read(Path file) {
        try (var jar = new JarFile(file.toFile())) {
            List<ClassModel> classes = new ArrayList<>();
            int highest = 0;
            for (JarEntry entry : Collections.list(jar.entries())) {
                if (!isOwnClass(entry.getName())) continue;
                try (InputStream content = jar.getInputStream(entry)) {
                    byte[] bytes = content.readAllBytes();
                    if (!new String(bytes, ISO_8859_1).contains("dev/sluice/")) continue;
                    ByteBuffer header = ByteBuffer.wrap(bytes);
                    highest = Math.max(highest, header.getShort(MAJOR_VERSION_AT));
                    // The parser refuses a newer class, and the names of its kinds are wanted all the same.
                    header.putShort(MAJOR_VERSION_AT, (short) ClassFile.latestMajorVersion());
                    classes.add(ClassFile.of().parse(bytes));
                }
            }
            return new PluginJar(requireNonNullElseGet(jar.getManifest(), Manifest::new), classes, highest);
        } catch (ZipException e) {
            throw Failure.validation("It is not a jar, or is damaged (%s).".formatted(e.getMessage()));
        } catch (IOException | IllegalArgumentException e) {
            throw Failure.validation("It can't be read (%s).".formatted(PluginFaults.describe(e)));
        }
    }

    private static boolean isOwnClass(String entry) {
        return entry.endsWith(".class")
                && !entry.startsWith("META-INF/")
                && !entry.endsWith("-info.class")
                && PluginClassLoader.shared(entry.replaceFirst("\\.class$", "").replace('/', '.')) == null;
    }

    @Nullable
    String version() {
        return manifest.getMainAttributes().getValue("Implementation-Version");
    }

    /** The names in its {@link Kind} annotations. */
    List<String> typeNames() {
        return classes.stream()
                .flatMap(type -> type.findAttribute(Attributes.runtimeVisibleAnnotations()).stream())
                .flatMap(attribute -> attribute.annotations().stream())
                .filter(annotation -> annotation.className().equalsString(Kind.class.descriptorString()))
                .flatMap(kind -> kind.elements().stream())
                .filter(element -> element.name().equalsString("name"))
                .flatMap(name ->
                        name.value() instanceof AnnotationValue.OfString text ? Stream.of(text.stringValue()) : null)
                .toList();
    }

    /** Links and initialises its classes now, so that a fault shows at the start and not in the middle of some run. */
    List<Class<?>> load(ClassLoader loader) {
        requireVersions();
        List<Class<?>> loaded = new ArrayList<>();
        for (ClassModel model : classes) {
            String name = model.thisClass().asInternalName().replace('/', '.');
            try {
                for (PoolEntry entry : model.constantPool())
                    if (entry instanceof MemberRefEntry member) requireExists(member, name, loader);
                loaded.add(Class.forName(name, true, loader));
            } catch (ClassNotFoundException | NoClassDefFoundError e) {
                throw missingClass(name, String.valueOf(e.getMessage()).replace('/', '.'));
            } catch (ExceptionInInitializerError e) {
                throw Failure.validation(
                        "The static initialiser of %s threw %s.".formatted(name, PluginFaults.describe(e)));
            } catch (LinkageError e) {
                throw Failure.validation("%s can't be linked: %s.".formatted(name, PluginFaults.describe(e)));
            }
        }
        return loaded;
    }

    private void requireVersions() {
        if (classFileVersion > ClassFile.latestMajorVersion())
            throw Failure.validation("It was compiled for Java %d, and this server runs on Java %d."
                    .formatted(
                            classFileVersion - JAVA_TO_CLASS_FILE_VERSION,
                            Runtime.version().feature()));
        String needed = manifest.getMainAttributes().getValue(API_VERSION);
        if (needed == null) return;
        if (!needed.strip().matches("\\d{1,9}"))
            throw Failure.validation("The %s in its manifest must be a whole number.".formatted(API_VERSION));
        if (Integer.parseInt(needed.strip()) > PluginApi.VERSION)
            throw Failure.validation("It needs version %s of the plug-in API, and this Sluice has version %d."
                    .formatted(needed.strip(), PluginApi.VERSION));
    }

    private static Failure missingClass(String user, String missing) {
        return Failure.validation("%s needs the class %s, which %s."
                .formatted(
                        user,
                        missing,
                        missing.startsWith(PluginClassLoader.SLUICE)
                                ? "is not in this Sluice's plug-in API"
                                : "is not in the jar. A plug-in has to bundle its libraries"));
    }

    /** The JVM would look for it only when the code that uses it first runs. */
    private static void requireExists(MemberRefEntry member, String user, ClassLoader loader)
            throws ClassNotFoundException {
        String ownerName = member.owner().asInternalName().replace('/', '.');
        Class<?> owner = Class.forName(ownerName, false, loader);
        if (!owner.isAnnotationPresent(PluginApi.class)) return;
        String wanted = member.name().stringValue() + member.type().stringValue();
        if (signatures(owner).noneMatch(wanted::equals))
            throw Failure.validation("%s uses %s.%s, which this Sluice doesn't have. It was built for another version."
                    .formatted(user, owner.getSimpleName(), member.name().stringValue()));
    }

    private static Stream<String> signatures(Class<?> type) {
        Stream<String> methods = Stream.concat(Stream.of(type.getMethods()), Stream.of(Object.class.getMethods()))
                .map(method -> method.getName() + descriptor(method.getReturnType(), method.getParameterTypes()));
        Stream<String> constructors = Stream.of(type.getConstructors())
                .map(constructor -> "<init>" + descriptor(void.class, constructor.getParameterTypes()));
        Stream<String> fields = Stream.of(type.getFields())
                .map(field -> field.getName() + field.getType().descriptorString());
        return Stream.concat(methods, Stream.concat(constructors, fields));
    }

    private static String descriptor(Class<?> result, Class<?>[] parameters) {
        return MethodType.methodType(result, parameters).descriptorString();
    }
}
