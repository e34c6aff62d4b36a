package dev.sluice.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Names;
import dev.sluice.value.PluginFaults;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.KindRegistry;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.core.io.ClassPathResource;

/** Finds the kinds among one plug-in's classes, and throws if Sluice could not read, show or tell apart any of them. */
final class KindValidator {
    private static final String DEFAULT_ICON = "puzzle";
    private static final String DEFAULT_GROUP = "Plug-ins";

    /** A plug-in's {@link Kind}, with an icon that exists and a heading in the palette. */
    @SuppressWarnings("BadAnnotationImplementation") // it is never compared with a real annotation
    private record WithDefaults(String name, String label, String help, String icon, String group, int order)
            implements Kind {
        @Override
        public Class<? extends Annotation> annotationType() {
            return Kind.class;
        }
    }

    private final Set<Class<?>> checkedRecords = new HashSet<>();
    private final String icons = readIcons();
    private KindRegistry registry;

    private KindValidator(KindRegistry registry) {
        this.registry = registry;
    }

    /** @param registry the kinds so far, whose names are taken */
    static Map<Class<?>, Kind> kindsAmong(List<Class<?>> classes, KindRegistry registry) {
        var validator = new KindValidator(registry);
        Map<Class<?>, Kind> kinds = new LinkedHashMap<>();
        for (Class<?> type : classes) {
            if (!Modifier.isAbstract(type.getModifiers())
                    && !ExtensionPoint.of(type).isEmpty()) kinds.put(type, validator.add(type));
        }
        if (kinds.isEmpty())
            throw Failure.validation(
                    "It has no node, tool or trigger. A library belongs inside the plug-in's own jar.");
        return kinds;
    }

    private Kind add(Class<?> type) {
        List<ExtensionPoint> points = ExtensionPoint.of(type);
        require(points.size() == 1, type, "must be only one of a node, a tool and a trigger");
        require(type.isRecord(), type, "must be a record");
        Kind declared = declaration(type);
        requireFreeName(type, declared.name(), points.getFirst());
        checkSettings(new Shape.Group(type), type);
        for (Setting setting : Shapes.settings(type)) {
            boolean isTaken = setting.key().equals("type")
                    || points.getFirst().commonSettings().stream()
                            .anyMatch(common -> common.key().equals(setting.key()));
            require(
                    !isTaken,
                    type,
                    "has a setting called %s, which every %s has already",
                    setting.key(),
                    points.getFirst());
        }
        var kind = new WithDefaults(
                declared.name(),
                declared.label(),
                declared.help(),
                icons.contains("<symbol id=\"" + declared.icon() + "\"") ? declared.icon() : DEFAULT_ICON,
                declared.group().isBlank() ? DEFAULT_GROUP : declared.group(),
                declared.order());
        registry = registry.with(Map.of(type, kind));
        return kind;
    }

    private static Kind declaration(Class<?> type) {
        Kind kind = type.getAnnotation(Kind.class);
        if (kind == null) throw Failure.validation(type.getName() + " needs a @Kind annotation.");
        require(
                Names.isName(kind.name()),
                type,
                "needs a name like sendInvoice in its @Kind, not %s",
                Json.quoted(kind.name()));
        require(!kind.help().isBlank(), type, "needs a help text in its @Kind");
        return kind;
    }

    private void requireFreeName(Class<?> type, String name, ExtensionPoint point) {
        Class<?> other = registry.of(point.namespace()).get(name);
        if (other == null) return;
        String owner = PluginFaults.pluginOf(other).map("the plug-in "::concat).orElse("Sluice");
        throw Failure.validation(
                "%s is called %s, and %s already has a %s of that name.".formatted(type.getName(), name, owner, point));
    }

    /** @param owner the record that has a setting of this shape */
    private void checkSettings(Shape shape, Class<?> owner) {
        switch (shape) {
            case Shape.ListOf list -> checkSettings(list.item(), owner);
            case Shape.MapOf map -> checkSettings(map.value(), owner);
            case Shape.Bound bound -> checkSettings(bound.resolved(), owner);
            case Shape.Choice choice ->
                require(!choice.options().isEmpty(), owner, "has a setting whose enum is empty");
            case Shape.Group group -> checkRecord(group.type());
            case Shape.OneOf(Class<?> family) -> {
                require(
                        family.isSealed(),
                        owner,
                        "has a setting of the type %s, and an interface there must be sealed",
                        family.getName());
                for (Class<?> permitted : family.getPermittedSubclasses()) {
                    require(permitted.isRecord(), permitted, "must be a record");
                    declaration(permitted);
                    checkRecord(permitted);
                }
                registry.of(family);
            }
            case Shape.Text _, Shape.Flag _, Shape.Numeric _, Shape.Anything _ -> {}
        }
    }

    private void checkRecord(Class<?> type) {
        if (PluginFaults.pluginOf(type).isEmpty() || !checkedRecords.add(type)) return;
        List<Setting> settings;
        try {
            settings = Shapes.settings(type);
        } catch (RuntimeException e) {
            throw Failure.validation(
                    "%s has a setting that Sluice can't read. %s".formatted(type.getName(), e.getMessage()));
        }
        settings.forEach(setting -> checkSettings(setting.shape(), type));
        // This is what the designer does with a part that has just been added.
        var reader = new ShapeReader();
        try {
            ShapeWriter.write(reader.read(type, Json.object()));
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            throw Failure.validation("%s can't be made with blank settings, which a draft may have. %s"
                    .formatted(type.getName(), PluginFaults.describe(e)));
        }
        for (Setting setting : settings) {
            reader.problems().list().stream()
                    .filter(problem -> !setting.required() && problem.isAtOrUnder(Json.pointer("", setting.key())))
                    .findFirst()
                    .ifPresent(wrong -> {
                        throw Failure.validation("%s has a wrong @Default. %s".formatted(type.getName(), wrong));
                    });
        }
    }

    @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are not on the class path
    private static void require(boolean holds, Class<?> type, String rule, Object... values) {
        if (!holds) throw Failure.validation(type.getName() + " " + rule.formatted(values) + ".");
    }

    private static String readIcons() {
        try {
            return new ClassPathResource("META-INF/resources/assets/icons.svg", KindValidator.class.getClassLoader())
                    .getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
