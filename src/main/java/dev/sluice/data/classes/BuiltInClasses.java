package dev.sluice.data.classes;

import dev.sluice.access.User;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The classes that Sluice has by itself. Of these, only messages can be in a data source; the rest are reached through their tools. */
public final class BuiltInClasses {
    /** Its owner is a user's or a guest's id, or empty where it is shared. */
    public static final DataClass MEMORY = define("$Memory", "memories", """
            [{ "name": "namespace", "type": "string" },
             { "name": "owner", "type": "string" },
             { "name": "account", "type": "string" },
             { "name": "key", "type": "string" },
             { "name": "value", "type": "string" },
             { "name": "expires", "type": "datetime" }]""");

    /** Its texts are objects of their own, so that a list of skills is small. */
    public static final DataClass SKILL = define("$Skill", "skills", """
            [{ "name": "name", "type": "string" },
             { "name": "description", "type": "string" },
             { "name": "open", "type": "boolean" },
             { "name": "files", "type": "string", "list": true },
             { "name": "frontmatter", "type": "json" }]""");

    public static final DataClass SKILL_TEXT = define("$SkillText", "skill_texts", """
            [{ "name": "skill", "type": "string" },
             { "name": "path", "type": "string" },
             { "name": "text", "type": "string" }]""");

    private BuiltInClasses() {}

    static DataClass define(String name, String id, String declared) {
        List<Property> properties = Json.parse(declared)
                .valueStream()
                .map(property -> Shapes.read(Property.class, property))
                .toList();
        return new DataClass(
                id,
                new ObjectClass(name, null, null, null, false, null, properties, List.of(), List.of(), List.of()),
                properties.stream().collect(Collectors.toMap(Property::name, Property::name)),
                List.of());
    }

    static Optional<DataClass> find(String name) {
        return Named.find(List.of(MessageClass.DATA_CLASS, MEMORY, SKILL, SKILL_TEXT), name);
    }

    /** The objects that a user may read and change. Not even an admin has access to someone else's conversations, or their personal memory. */
    public static Filter accessibleTo(DataClass dataClass, User user) {
        String id = user.id().toString();
        if (dataClass.equals(MessageClass.DATA_CLASS)) return Filter.Test.in(ObjectClass.CREATED_BY, List.of(id));
        return dataClass.equals(MEMORY)
                ? Filter.Test.in(MEMORY.writable("owner"), List.of("", id))
                : Filter.everything();
    }
}
