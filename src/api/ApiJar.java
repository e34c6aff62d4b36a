import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.classfile.Annotation;
import java.lang.classfile.AnnotationValue;
import java.lang.classfile.AttributedElement;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassElement;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeModel;
import java.lang.classfile.FieldModel;
import java.lang.classfile.Interfaces;
import java.lang.classfile.MethodElement;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.InnerClassesAttribute;
import java.lang.classfile.attribute.NestHostAttribute;
import java.lang.classfile.attribute.NestMembersAttribute;
import java.lang.classfile.attribute.PermittedSubclassesAttribute;
import java.lang.classfile.attribute.RecordAttribute;
import java.lang.classfile.attribute.RuntimeVisibleAnnotationsAttribute;
import java.lang.classfile.constantpool.ClassEntry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import tools.jackson.databind.cfg.PackageVersion;

/**
 * Writes sluice-api.jar, with its sources and its pom. It has the signatures that are marked {@code @PluginApi} and no
 * code, so a plug-in that compiles against it uses nothing else. The server has the real classes.
 *
 * <p>Arguments: the compiled classes, the output folder, and Sluice's version. Jackson must be on the class path.
 */
class ApiJar {
    static final Pattern CLASS_IN_SIGNATURE = Pattern.compile("L([a-z][\\w/$]+)[;<]");
    static final Pattern ALLOWED_OUTSIDE = Pattern.compile("(java|tools/jackson/(core|databind)|org/jspecify)/.*");

    /** By their internal names. */
    final Map<String, ClassModel> api = new TreeMap<>();

    void main(String[] arguments) throws IOException {
        try (Stream<Path> files = Files.walk(Path.of(arguments[0], "dev"))) {
            for (Path file :
                    files.filter(one -> one.toString().endsWith(".class")).toList()) {
                ClassModel type = ClassFile.of().parse(file);
                if (mark(type).isPresent()) api.put(type.thisClass().asInternalName(), type);
            }
        }
        byte[] pom = Files.readString(Path.of("src/api/pom.xml"))
                .replace("@sluice@", arguments[2])
                .replace("@jackson@", PackageVersion.VERSION.toString())
                .getBytes(UTF_8);
        Map<String, byte[]> classes = new TreeMap<>(Map.of("META-INF/maven/dev.sluice/sluice-api/pom.xml", pom));
        Map<String, byte[]> sources = new TreeMap<>();
        for (String name : api.keySet()) {
            classes.put(name + ".class", stub(api.get(name)));
            if (!name.contains("$"))
                sources.put(name + ".java", Files.readAllBytes(Path.of("src/main/java", name + ".java")));
        }
        Files.write(Files.createDirectories(Path.of(arguments[1])).resolve("sluice-api.pom"), pom);
        zip(classes, Path.of(arguments[1], "sluice-api.jar"));
        zip(sources, Path.of(arguments[1], "sluice-api-sources.jar"));
    }

    byte[] stub(ClassModel type) {
        boolean whole = mark(type).orElseThrow().elements().stream()
                .noneMatch(partly -> partly.value() instanceof AnnotationValue.OfBoolean set && set.booleanValue());
        String name = type.thisClass().asInternalName();
        if (name.contains("$")) requireInApi("L" + name.substring(0, name.lastIndexOf('$')) + ";", type, name);
        requireInApi(type.superclass().orElseThrow().asSymbol().descriptorString(), type, name);
        return ClassFile.of().build(type.thisClass().asSymbol(), stub -> {
            for (ClassElement element : type) {
                switch (element) {
                    case MethodModel method -> {
                        if (!isKept(method, method.flags().flagsMask(), whole)) continue;
                        requireInApi(method.methodType().stringValue(), method, name + "." + method.methodName());
                        addWithoutCode(method, stub);
                    }
                    case FieldModel field -> {
                        if (!isKept(field, field.flags().flagsMask(), whole)) continue;
                        requireInApi(field.fieldType().stringValue(), field, name + "." + field.fieldName());
                        stub.with(field);
                    }
                    case Interfaces all -> stub.withInterfaces(visible(all.interfaces()));
                    case PermittedSubclassesAttribute all ->
                        stub.with(PermittedSubclassesAttribute.of(visible(all.permittedSubclasses())));
                    case InnerClassesAttribute all ->
                        stub.with(InnerClassesAttribute.of(all.classes().stream()
                                .filter(inner -> isVisible(inner.innerClass().asInternalName()))
                                .toList()));
                    case RuntimeVisibleAnnotationsAttribute all -> stub.with(visible(all));
                    case RecordAttribute _ when !whole -> {}
                    case NestHostAttribute _, NestMembersAttribute _ -> {}
                    default -> stub.with(element);
                }
            }
        });
    }

    void addWithoutCode(MethodModel method, ClassBuilder stub) {
        stub.withMethod(method.methodName(), method.methodType(), method.flags().flagsMask(), copy -> {
            for (MethodElement element : method) {
                switch (element) {
                    case CodeModel _ -> copy.withCode(code -> code.aconst_null().athrow());
                    case RuntimeVisibleAnnotationsAttribute all -> copy.with(visible(all));
                    default -> copy.with(element);
                }
            }
        });
    }

    static boolean isKept(AttributedElement member, int flags, boolean wholeType) {
        return (flags & (ClassFile.ACC_PUBLIC | ClassFile.ACC_SYNTHETIC)) == ClassFile.ACC_PUBLIC
                && (wholeType || mark(member).isPresent());
    }

    static Optional<Annotation> mark(AttributedElement element) {
        return element.findAttribute(Attributes.runtimeVisibleAnnotations()).stream()
                .flatMap(attribute -> attribute.annotations().stream())
                .filter(annotation -> annotation.className().equalsString("Ldev/sluice/value/PluginApi;"))
                .findFirst();
    }

    void requireInApi(String descriptor, AttributedElement element, String where) {
        var named = new StringBuilder(descriptor);
        element.findAttribute(Attributes.signature()).ifPresent(generic -> named.append(generic.signature()));
        element.findAttribute(Attributes.exceptions())
                .ifPresent(thrown -> thrown.exceptions()
                        .forEach(type -> named.append(type.asSymbol().descriptorString())));
        CLASS_IN_SIGNATURE.matcher(named).results().forEach(type -> {
            if (!isVisible(type.group(1)))
                throw new IllegalStateException(
                        "%s is in the plug-in API, and names %s, which is not.".formatted(where, type.group(1)));
        });
    }

    boolean isVisible(String type) {
        return api.containsKey(type) || ALLOWED_OUTSIDE.matcher(type).matches();
    }

    List<ClassEntry> visible(List<ClassEntry> types) {
        return types.stream().filter(type -> isVisible(type.asInternalName())).toList();
    }

    RuntimeVisibleAnnotationsAttribute visible(RuntimeVisibleAnnotationsAttribute all) {
        return RuntimeVisibleAnnotationsAttribute.of(all.annotations().stream()
                .filter(annotation ->
                        isVisible(annotation.className().stringValue().replaceAll("^L|;$", "")))
                .toList());
    }

    static void zip(Map<String, byte[]> entries, Path file) throws IOException {
        try (var zip = new ZipOutputStream(Files.newOutputStream(file))) {
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                zip.putNextEntry(new ZipEntry(entry.getKey()));
                zip.write(entry.getValue());
            }
        }
    }
}
