package dev.sluice.connect;

import dev.sluice.access.Secrets;
import dev.sluice.access.Users;
import dev.sluice.value.Authority;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Flat;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.ShapeWriter;
import java.net.URI;
import java.util.List;

/** A way to sign in at an API, which flows name. This is a stored format, which never has a {@link SecretText}. */
public record Connection(
        @Flat SignInMethod method,
        @Help(HOSTS_HELP) List<String> hosts,
        @Help(SHARED_HELP) List<String> sharedWith) {
    public static final String HOSTS_HELP =
            "The only ones that it signs in at, such as api.example.com. With a port, only that one.";
    public static final String SHARED_HELP =
            "Who may use it in their flows, besides admins: roles, and users as @name.";

    private static final int MAX_CHARACTERS = 20_000;

    void check() {
        if (Json.length(ShapeWriter.write(this)) > MAX_CHARACTERS)
            throw Failure.limit(
                    "A connection's settings can have at most %s.".formatted(Texts.count(MAX_CHARACTERS, "character")));
        var problems = new Problems();
        method.check(problems);
        if (hosts.isEmpty())
            problems.add("/hosts", "Give at least one host, or a flow could send its credentials anywhere.");
        Secrets.checkHosts(hosts, problems);
        Users.checkAudience(sharedWith, problems);
        problems.throwAs(Failure.VALIDATION);
    }

    boolean signsInAt(URI url) {
        return !hosts.isEmpty() && Secrets.allows(hosts, Authority.of(url));
    }
}
