package dev.sluice.connect;

import static java.util.Objects.requireNonNull;

import dev.sluice.access.ConnectionRef;
import dev.sluice.access.SecretRef;
import dev.sluice.access.Users;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Name;
import java.net.URI;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An MCP server that an admin has connected. This is a stored format. */
public record McpServer(
        @Help("What flows call it. Its tools' names start with this.") @Name
        String name,

        @Help("Its streamable HTTP endpoint.") @Nullable String url,

        @Help("In place of a url: the name of a local program in the operator's SLUICE_MCP_PROGRAMS.") @Nullable
        String program,

        @Default("{\"type\": \"none\"}") Credentials credentials,

        @Help("Who may use it in their flows, besides admins: roles, and users as @name.")
        List<String> sharedWith)
        implements Named {

    public sealed interface Credentials {
        @Kind(name = "none", label = "None", icon = "lock-open", help = "The server asks for none.")
        record None() implements Credentials {}

        @Kind(name = "secret", label = "A secret", icon = "key-round", help = "One key for everyone, sent in a header.")
        record Key(
                @Help("One of the team's, under Settings, Secrets.")
                SecretRef secret,

                @Default("Authorization") String header,
                @Default("Bearer ") String prefix)
                implements Credentials {}

        @Kind(
                name = "oauth",
                label = "OAuth",
                icon = "user-round-key",
                help = "People sign in at the server's provider, for themselves or for the team.")
        record OAuth(
                @Help("Left out, Sluice registers itself with the provider.") @Nullable
                String clientId,

                @Help("If that client has one. Add it under Settings, Secrets first.") @Nullable
                SecretRef clientSecret,

                @Help("Left out, those that the server asks for.")
                List<String> scopes)
                implements Credentials {}

        @Kind(
                name = "connection",
                label = "A connection",
                icon = "key-square",
                help = "It signs in as one of the API connections does.")
        record Through(
                @Help("Its hosts must have this server's.") ConnectionRef connection) implements Credentials {}
    }

    public boolean usesOAuth() {
        return credentials instanceof Credentials.OAuth;
    }

    URI address() {
        return HttpRequest.url(requireNonNull(url));
    }

    void check(Set<String> programs) {
        var problems = new Problems();
        if ((url == null) == (program == null)) problems.add("/url", "Give either a url or a program.");
        if (url != null) problems.catching("/url", this::address);
        if (program != null && !programs.contains(program))
            problems.add(
                    "/program",
                    "SLUICE_MCP_PROGRAMS has no program %s. %s"
                            .formatted(Json.quoted(program), Texts.choices(programs)));
        if (program != null && !(credentials instanceof Credentials.None))
            problems.add("/credentials", "A program gets its credentials from the operator's configuration.");
        if (credentials instanceof Credentials.Key key)
            problems.catching("/credentials/header", () -> HttpRequest.headerLine(key.header(), key.prefix()));
        Users.checkAudience(sharedWith, problems);
        problems.throwAs(Failure.VALIDATION);
    }
}
