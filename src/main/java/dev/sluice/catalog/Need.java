package dev.sluice.catalog;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.value.SchemaName;
import java.util.Comparator;

/** Something that a bundle names and doesn't bring, so that an installation must have it. */
public record Need(Kind kind, String name) implements Comparable<Need> {
    @SchemaName("NeedKind")
    public enum Kind {
        ENV("env", "value", "Set it under Settings, Values."),
        SECRET("secret", "secret", "Set it under Settings, Secrets."),
        CONNECTION("connection", "connection", "Set it up under Settings: Connections, Apps or Mail."),
        /** Another installation is one too, as flows name it in the same way. */
        MCP_SERVER(
                "mcpServer",
                "MCP server",
                "Connect it under Settings, Connections or, if it is another Sluice, under Settings, Installation."),
        DATABASE("database", "database", "Connect it under Settings, Databases."),
        ACCOUNT(
                "account",
                "service account",
                "Add it under Settings, Users, or let the apply make it (createAccounts, or --create-accounts)."),
        /** A person who lends a flow their account at a connection. */
        USER("user", "user", "Add them under Settings, Users."),
        MODEL("model", "model", "Connect it under Settings, Models."),
        /** By the type of a node, a tool or a trigger that it adds. */
        PLUGIN("plugin", "plug-in for the type", "Put its jar in the server's plugins folder."),
        APP("app", "app", "Put its file in the server's plugins folder."),
        CLASS("class", "class", "Apply the bundle that has it first."),
        FLOW("flow", "flow", "Apply the bundle that has it first.");

        private final String key;
        private final String noun;
        private final String advice;

        Kind(String key, String noun, String advice) {
            this.key = key;
            this.noun = noun;
            this.advice = advice;
        }

        public String noun() {
            return noun;
        }

        /** Where to set one up. */
        public String advice() {
            return advice;
        }

        @JsonValue
        @Override
        public String toString() {
            return key;
        }
    }

    @Override
    public int compareTo(Need other) {
        return Comparator.comparing(Need::kind).thenComparing(Need::name).compare(this, other);
    }
}
