package dev.sluice.testing;

import static dev.sluice.testing.Documents.json;

import tools.jackson.databind.node.ObjectNode;

/** Where a test's classes keep their objects. */
public enum Store {
    OWN,
    POSTGRESQL,
    MARIADB;

    /** For one of a team's. */
    public TeamDatabase database() {
        return TeamDatabase.shared(this == POSTGRESQL);
    }

    /** Like {@link App#objectClass}. In a team's database it gets a table of its own name, with a key that is counted up. */
    public String objectClass(String settings, String... objects) {
        String name = Documents.unique("Thing");
        App.ADMIN
                .apply("classes", placed(json(settings).asObject().put("name", name)))
                .ok();
        for (String object : objects)
            App.ADMIN.post("classes/" + name + "/objects", object).ok();
        return name;
    }

    /** The class, with its table if it needs one. Those that it refers to must have been placed. */
    public ObjectNode placed(ObjectNode objectClass) {
        if (this == OWN) return objectClass;
        return objectClass.set(
                "table", database().tableFor(objectClass.path("name").stringValue(), objectClass.path("properties")));
    }
}
