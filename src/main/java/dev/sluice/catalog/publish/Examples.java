package dev.sluice.catalog.publish;

import static java.util.Objects.requireNonNull;

import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.data.DataGate;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.FileContent;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.memory.Bytes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** What a new installation offers to start from. Each is a folder of examples/, and a flow of the same name. */
@Service
public class Examples {
    private static final List<String> NAMES =
            List.of("helpdesk", "sales", "inbox", "invoices", "sequence", "parallel", "delegation");

    /** @param available whether all the names that it needs are free */
    public record Example(String name, String label, String description, boolean available) {}

    private final Publisher publisher;
    private final Catalog catalog;
    private final Drafts drafts;
    private final DataGate data;

    Examples(Publisher publisher, Catalog catalog, Drafts drafts, DataGate data) {
        this.publisher = publisher;
        this.catalog = catalog;
        this.drafts = drafts;
        this.data = data;
    }

    public List<Example> list() {
        return NAMES.stream()
                .map(name -> {
                    JsonNode bundle = Json.parse(read(name, "bundle.json").orElseThrow());
                    return new Example(
                            name,
                            bundle.at("/flows/0/label").stringValue(),
                            bundle.at("/flows/0/description").stringValue(),
                            nameInTheWay(bundle).isEmpty());
                })
                .toList();
    }

    /** Applying a bundle replaces what it lists, so an example is added only where all of its names are free. */
    private Optional<String> nameInTheWay(JsonNode bundle) {
        CatalogSnapshot snapshot = catalog.snapshot();
        Map<String, Collection<String>> taken = Map.of(
                "flows",
                        drafts.summaries().values().stream()
                                .map(Drafts.FlowSummary::name)
                                .toList(),
                "classes", Named.names(snapshot.schema().classes()),
                "models", snapshot.models().keySet());
        return Stream.of("flows", "classes", "models")
                .flatMap(list -> bundle.path(list)
                        .valueStream()
                        .map(part -> part.path("name").stringValue())
                        .filter(name -> requireNonNull(taken.get(list)).stream().anyMatch(name::equalsIgnoreCase)))
                .findFirst();
    }

    public void add(User caller, String example) {
        caller.requireAdmin("add an example");
        if (!NAMES.contains(example)) throw Failure.notFound("example", example);
        JsonNode bundle = Json.parse(read(example, "bundle.json").orElseThrow());
        nameInTheWay(bundle).ifPresent(name -> {
            throw Failure.conflict("The example needs the name %s, which is taken.".formatted(name));
        });
        publisher.apply(caller, bundle, Publisher.Options.PUBLISH);
        Map<String, JsonNode> ids = new HashMap<>();
        read(example, "objects.json").map(Json::parse).orElse(Json.object()).forEachEntry((className, byKey) -> {
            DirectObjects objects = data.directly(caller, catalog.snapshot().schema(), className);
            byKey.forEachEntry((key, values) -> {
                // In the file, a reference is the key of an earlier object, and a file's key is its name.
                objects.dataClass().definition().properties().stream()
                        .filter(property -> property.type() == Type.REFERENCE && values.has(property.name()))
                        .forEach(property -> values.asObject()
                                .set(
                                        property.name(),
                                        ids.get(values.get(property.name()).stringValue())));
                JsonNode made = objects.dataClass().isFile()
                        ? objects.files()
                                .add(
                                        FileContent.uploaded(
                                                key,
                                                null,
                                                Bytes.of(read(example, key).orElseThrow())),
                                        values)
                        : objects.create(values, ValueType.Spelling.EXACT);
                ids.put(key, made.get("id"));
            });
        });
    }

    private static Optional<byte[]> read(String example, String file) {
        var resource = new ClassPathResource("examples/" + example + "/" + file, Examples.class.getClassLoader());
        try {
            return resource.exists() ? Optional.of(resource.getContentAsByteArray()) : Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
