package dev.sluice.data.classes;

import dev.sluice.script.BindingClock;
import dev.sluice.script.Template;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.filter.FilterReader;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Heading;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Name;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A kind of object, such as Ticket, as it stands in a bundle. */
public record ObjectClass(
        @Name String name,
        @Nullable String label,
        @EditedAs(Control.TEXT_AREA) @Nullable String description,
        @EditedAs(Control.NONE) @Nullable String renamedFrom,

        @Help("Each object is a file, with a name, a mimeType, a size and content.")
        boolean file,

        @EditedAs(Control.NONE) @Nullable ExternalTable table,

        @Heading("Properties") List<Property> properties,

        @Heading("Permissions")
        @Help(
                "Admins may do anything, and so may the builders who own the class, on this screen. Anyone else, and an owner in a flow once there is a permission, may do only what is granted here.")
        List<Grant> permissions,

        @Heading("Sharing") @Help("Roles that may change the class and use it in flows.")
        List<String> editors,

        @Help("Roles that may see how it is defined.") List<String> viewers)
        implements Named {

    public static final Property ID = Property.of("id", Type.REFERENCE);
    public static final Property CREATED_AT = Property.of("createdAt", Type.DATETIME);
    public static final Property UPDATED_AT = Property.of("updatedAt", Type.DATETIME);
    // Users' ids are text, since an embedding app's users bring their own.
    public static final Property CREATED_BY = Property.of("createdBy", Type.STRING);
    public static final Property UPDATED_BY = Property.of("updatedBy", Type.STRING);

    public static final Property FILE_NAME = Property.of("name", Type.STRING);
    public static final List<Property> FILE_FACTS =
            List.of(FILE_NAME, Property.of("mimeType", Type.STRING), Property.of("size", Type.INTEGER));
    private static final List<Property> STAMPS = List.of(CREATED_AT, UPDATED_AT, CREATED_BY, UPDATED_BY);
    private static final int MAX_PROPERTIES = 400;

    public ObjectClass {
        if (table != null)
            properties = properties.stream().map(Property::inExternalTable).toList();
    }

    /** Its {@code id}, which takes the ids that this class has, and is marked gdpr if they are made of personal data. */
    public Property id() {
        return table == null
                ? ID
                : ID.inExternalTable(personalKey().stream()
                        .map(Property::gdpr)
                        .max(Comparator.naturalOrder())
                        .orElse(null));
    }

    public Optional<Property> propertyOn(String column) {
        return properties.stream()
                .filter(property -> property.columnName().equals(column))
                .findFirst();
    }

    /** The properties marked gdpr whose values are in each id. */
    public List<Property> personalKey() {
        return properties.stream()
                .filter(property -> property.primaryKey() && property.gdpr() != null)
                .toList();
    }

    /** Not if it would tell of personal data that is not selected. */
    public boolean showsId(Collection<String> selected) {
        return selected.containsAll(Named.names(personalKey()));
    }

    /** Those that are selected, and the id if that {@link #showsId shows}. */
    public List<Property> shown(Collection<String> selected) {
        return allProperties().stream()
                .filter(property -> property.isId() ? showsId(selected) : selected.contains(property.name()))
                .toList();
    }

    /** An object in an error's message, which may reach a model or a flow's caller. */
    public String inWords(String id) {
        return personalKey().isEmpty() ? "the %s %s".formatted(name, id) : "a " + name;
    }

    /** Sluice adds no column to a table of another database. */
    public List<Property> stamps() {
        return table == null ? STAMPS : List.of();
    }

    /** Its own properties and the built-in ones, in the order that an object shows them. */
    public List<Property> allProperties() {
        return Stream.of(List.of(id()), fileFacts(), properties, stamps())
                .flatMap(List::stream)
                .toList();
    }

    public Optional<String> database() {
        return Optional.ofNullable(table).map(ExternalTable::database);
    }

    public static String idOf(JsonNode object) {
        return object.path("id").stringValue();
    }

    public List<Property> fileFacts() {
        return file ? FILE_FACTS : List.of();
    }

    /** What people know an object by: its first text, or else its id. */
    public Property labelProperty() {
        return labelAmong(properties);
    }

    public Property labelAmong(List<Property> some) {
        return Stream.concat(fileFacts().stream(), some.stream())
                .filter(property -> property.type() == Type.STRING && !property.list())
                .findFirst()
                .orElse(id());
    }

    /** The unique properties that can name an object in a sheet, with texts first. */
    public List<Property> keys() {
        return properties.stream()
                .filter(property -> property.unique() && property.type() != Type.REFERENCE)
                .sorted(Comparator.comparing(property -> property.type() != Type.STRING))
                .toList();
    }

    /** What an export names an object by, unless someone chooses: its first key that is no personal data, or else its id. */
    public Property exportKey() {
        return keys().stream().filter(key -> key.gdpr() == null).findFirst().orElse(id());
    }

    public static boolean isFileName(String name) {
        return !name.isBlank() && name.length() <= 255 && !name.matches("(?s).*[/\\\\\\p{Cntrl}\\p{Cs}].*");
    }

    public static void requireFileName(String name) {
        if (!isFileName(name)) {
            throw Failure.validation(
                    "%s is not a file name, which has 1 to 255 characters and no slash.".formatted(Json.quoted(name)));
        }
    }

    public void check(String place, Schema schema, Problems problems) {
        if (properties.size() > MAX_PROPERTIES)
            problems.add(place + "/properties", "A class can have at most %d properties.".formatted(MAX_PROPERTIES));
        Set<String> taken = new HashSet<>();
        Set<String> columns = new HashSet<>();
        Stream.of(List.of(ID), fileFacts(), STAMPS)
                .flatMap(List::stream)
                .forEach(builtIn -> taken.add(Texts.fold(builtIn.name())));
        for (int i = 0; i < properties.size(); i++) {
            Property property = properties.get(i);
            String at = place + "/properties/" + i;
            if (!taken.add(Texts.fold(property.name())))
                problems.add(at + "/name", "%s already has a property called %s.".formatted(name, property.name()));
            property.check(at, problems);
            schema.checkReference(property, at, problems);
            schema.find(property.objectClass())
                    .filter(target -> !target.database().equals(database()))
                    .ifPresent(target -> problems.add(
                            at + "/class",
                            "%s is in another database than %s, and a reference can't lead there. Keep its id in a string."
                                    .formatted(target.name(), name)));
            if (table != null && !columns.add(property.columnName()))
                problems.add(
                        at + "/column", "Another property already has the column %s.".formatted(property.columnName()));
        }
        if (table != null && file) problems.add(place + "/file", "A table in a connected database can't hold files.");
        for (int i = 0; i < permissions.size(); i++) {
            permissions.get(i).checkProperties(this, place + "/permissions/" + i, problems);
            JsonNode where = permissions.get(i).where();
            String at = place + "/permissions/" + i + "/where";
            Template.check(where, at, BindingClock.after("$user"), problems);
            problems.catching(
                    at,
                    () -> FilterReader.skippingBindings(schema.filterable(this)).filter(where, ""));
        }
    }
}
