package dev.sluice.value.shape;

import static java.util.Objects.requireNonNull;

import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SequencedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.util.ClassUtils;

/** Finds the records marked {@link Kind}. Any jar on the class path can add nodes and tools under {@code dev.sluice.nodes}. */
public final class Kinds {
    private static final String OPEN_PACKAGE = "dev.sluice.nodes";

    private static final ClassValue<SequencedMap<String, Class<?>>> BY_FAMILY = new ClassValue<>() {
        @Override
        protected SequencedMap<String, Class<?>> computeValue(Class<?> family) {
            SequencedMap<String, Class<?>> kinds = new TreeMap<>();
            for (Class<?> type : members(family)) {
                Class<?> other = kinds.put(kind(type).name(), type);
                if (other != null)
                    throw new IllegalStateException("%s and %s have the same name".formatted(type, other));
            }
            return Collections.unmodifiableSequencedMap(kinds);
        }
    };

    private static final class Scanned {
        static final List<Class<?>> KINDS = scan();

        private static List<Class<?>> scan() {
            var scanner = new ClassPathScanningCandidateComponentProvider(false);
            ClassLoader loader = Kinds.class.getClassLoader();
            scanner.setResourceLoader(new org.springframework.core.io.DefaultResourceLoader(loader));
            scanner.addIncludeFilter(new AnnotationTypeFilter(Kind.class));
            List<Class<?>> types = new ArrayList<>();
            for (BeanDefinition found : scanner.findCandidateComponents(OPEN_PACKAGE)) {
                types.add(ClassUtils.resolveClassName(requireNonNull(found.getBeanClassName()), loader));
            }
            return types;
        }
    }

    private Kinds() {}

    /** A sealed family's record that has no {@link Kind} stands for all the kinds of its {@link Flat} setting. */
    private static List<Class<?>> members(Class<?> family) {
        if (!family.isSealed())
            return Scanned.KINDS.stream().filter(family::isAssignableFrom).toList();
        return Stream.of(family.getPermittedSubclasses())
                .flatMap(member -> member.isAnnotationPresent(Kind.class)
                        ? Stream.<Class<?>>of(member)
                        : members(new Shape.Group(member)
                                        .flat()
                                        .orElseThrow()
                                        .component()
                                        .getType())
                                .stream())
                .toList();
    }

    public static SequencedMap<String, Class<?>> of(Class<?> family) {
        return BY_FAMILY.get(family);
    }

    public static String label(Kind kind) {
        return kind.label().isEmpty() ? Texts.label(kind.name()) : kind.label();
    }

    public static Kind kind(Class<?> type) {
        return requireNonNull(type.getAnnotation(Kind.class), () -> type + " needs @Kind");
    }
}
