package dev.sluice.catalog;

import dev.sluice.access.ConnectionRef;
import dev.sluice.access.SecretRef;
import dev.sluice.catalog.Need.Kind;
import dev.sluice.data.classes.ExternalTable;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.flow.Flow;
import dev.sluice.flow.app.AppRef;
import dev.sluice.flow.setting.AccountRef;
import dev.sluice.flow.setting.ClassRef;
import dev.sluice.flow.setting.EnvReads;
import dev.sluice.flow.setting.FlowRef;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.flow.setting.ModelRef;
import dev.sluice.flow.setting.SecretFinder;
import dev.sluice.flow.setting.SigningSecrets;
import dev.sluice.flow.setting.UsesMcp;
import dev.sluice.flow.trigger.RunAs;
import dev.sluice.model.Model;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Named;
import dev.sluice.value.Names;
import dev.sluice.value.PluginFaults;
import dev.sluice.value.Typed;
import dev.sluice.value.shape.Shapes;
import dev.sluice.value.shape.UnknownKind;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out what a bundle needs from what its parts name. */
public final class Needs {
    /** The model, class or flow that names something. */
    public record Part(BundlePart kind, String name) {
        @Override
        public String toString() {
            return kind + " " + name;
        }
    }

    private Needs() {}

    /** Each need, with the parts that have it. The bundle's own list of needs is not read. */
    public static SortedMap<Need, Set<Part>> of(List<Model> models, List<ObjectClass> classes, List<Flow> flows) {
        SortedMap<Need, Set<Part>> found = new TreeMap<>();
        BiConsumer<Part, Stream<Need>> add =
                (part, needs) -> needs.filter(need -> !need.name().isEmpty())
                        .forEach(need -> found.computeIfAbsent(need, _ -> new LinkedHashSet<>())
                                .add(part));
        models.forEach(model -> add.accept(new Part(BundlePart.MODEL, model.name()), ofModel(model)));
        classes.forEach(one -> add.accept(new Part(BundlePart.CLASS, one.name()), within(one)));
        flows.forEach(flow -> add.accept(new Part(BundlePart.FLOW, flow.name()), within(flow)));

        models.forEach(model -> removeBrought(found, Kind.MODEL, model.name(), model.renamedFrom()));
        classes.forEach(one -> removeBrought(found, Kind.CLASS, one.name(), one.renamedFrom()));
        flows.forEach(flow -> removeBrought(found, Kind.FLOW, flow.name(), flow.renamedFrom()));
        return found;
    }

    private static void removeBrought(Map<Need, ?> found, Kind kind, String name, @Nullable String formerName) {
        found.remove(new Need(kind, name));
        if (formerName != null) found.remove(new Need(kind, formerName));
    }

    private static Stream<Need> ofModel(Model model) {
        return Stream.concat(
                needs(Kind.ENV, model.envNames().stream()),
                needs(
                        Kind.SECRET,
                        Stream.concat(
                                Stream.ofNullable(model.apiKeySecret()), model.headers().secrets().values().stream())));
    }

    private static Stream<Need> within(Named definition) {
        return Shapes.all(Record.class, definition)
                .flatMap(part -> Stream.of(
                        namedBy(part),
                        needs(Kind.ENV, EnvReads.ofPart(part)),
                        needs(Kind.SECRET, secretsOf(part)),
                        needs(Kind.PLUGIN, pluginTypeOf(part))))
                .flatMap(some -> some);
    }

    private static Stream<Need> namedBy(Object part) {
        return switch (part) {
            case ConnectionRef connection -> need(Kind.CONNECTION, connection.name());
            case UsesMcp user -> needs(Kind.MCP_SERVER, user.connected().stream());
            case ExternalTable table -> need(Kind.DATABASE, table.database());
            case RunAs account -> need(Kind.ACCOUNT, account.name());
            case AccountRef lent
            when lent.name().startsWith("@") -> need(Kind.USER, lent.name().substring(1));
            case ModelRef model -> need(Kind.MODEL, model.name());
            case AppRef app -> need(Kind.APP, app.name());
            case FlowRef flow -> need(Kind.FLOW, flow.name());
            case ClassRef used -> ofClass(used.name());
            case Typed declared -> ofClass(declared.objectClass());
            default -> Stream.empty();
        };
    }

    /** A built-in class has a $ in front, and so is no name. */
    private static Stream<Need> ofClass(@Nullable String name) {
        return name != null && Names.isName(name) ? need(Kind.CLASS, name) : Stream.empty();
    }

    /** The team's secrets that one part of a flow sends or signs with, without the parts inside it. */
    private static Stream<String> secretsOf(Object part) {
        return switch (part) {
            case SecretRef secret -> Stream.of(secret.name());
            case HttpFields fields -> fields.secrets().stream();
            case SecretFinder.Sender sender -> sender.secrets().stream().flatMap(sent -> sent.ofTheTeam().stream());
            default -> SigningSecrets.of(part);
        };
    }

    private static Stream<String> pluginTypeOf(Object part) {
        if (part instanceof UnknownKind unknown) return Stream.of(unknown.typeName());
        return PluginFaults.pluginOf(part.getClass())
                .map(_ -> part.getClass().getAnnotation(dev.sluice.value.shape.Kind.class))
                .map(kind -> kind.name())
                .stream();
    }

    private static Stream<Need> need(Kind kind, String name) {
        return Stream.of(new Need(kind, name));
    }

    private static Stream<Need> needs(Kind kind, Stream<String> names) {
        return names.map(name -> new Need(kind, name));
    }
}
