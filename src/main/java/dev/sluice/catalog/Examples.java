package dev.sluice.catalog;

import static java.util.Objects.requireNonNull;

import dev.sluice.access.User;
import dev.sluice.data.DataGate;
import dev.sluice.data.DirectObjects;
import dev.sluice.flow.Library;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** What a new installation offers to start from. */
@Service
public class Examples {
    public static final String HELP_DESK = "helpdesk";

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

    /** Applying a bundle replaces what it lists, so the example is added only where all of its names are free. */
    public Optional<String> nameInTheWay() {
        JsonNode bundle = read("bundle.json");
        Library library = catalog.library();
        Map<String, Collection<String>> taken = Map.of(
                "flows",
                        drafts.headings().values().stream()
                                .map(Drafts.Heading::name)
                                .toList(),
                "classes", Named.names(library.schema().classes()),
                "models", library.models().keySet());
        return Stream.of("flows", "classes", "models")
                .flatMap(list -> bundle.path(list)
                        .valueStream()
                        .map(part -> part.path("name").stringValue())
                        .filter(name -> requireNonNull(taken.get(list)).stream().anyMatch(name::equalsIgnoreCase)))
                .findFirst();
    }

    public void addHelpDesk(User caller) {
        caller.requireAdmin("add the example");
        nameInTheWay().ifPresent(name -> {
            throw Failure.conflict("The example needs the name %s, which is taken.".formatted(name));
        });
        publisher.apply(caller, read("bundle.json"), Publisher.Options.PUBLISH);
        Map<String, JsonNode> ids = new HashMap<>();
        read("objects.json").forEachEntry((className, byKey) -> {
            DirectObjects objects = data.directly(caller, catalog.library().schema(), className);
            byKey.forEachEntry((key, values) -> {
                // In the file, a reference is the key of an earlier object.
                objects.table().definition().properties().stream()
                        .filter(property -> property.type() == Type.REFERENCE && values.has(property.name()))
                        .forEach(property -> values.asObject()
                                .set(
                                        property.name(),
                                        ids.get(values.get(property.name()).stringValue())));
                ids.put(key, objects.create(values, ValueType.Spelling.EXACT).get("id"));
            });
        });
    }

    private static JsonNode read(String file) {
        return Json.MAPPER.readTree(
                requireNonNull(Examples.class.getResourceAsStream("/examples/" + HELP_DESK + "/" + file)));
    }
}
