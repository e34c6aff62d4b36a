package dev.sluice.data.external;

import dev.sluice.access.Users;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Range;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How to reach a team's database, and what Sluice may do there. This is a stored format, which never has the password. */
public record DatabaseSettings(
        @Help(
                "Such as postgresql://db.example:5432/shop or mysql://db.example/shop. It may have the user and the password in it.")
        String url,

        @Nullable String user,

        @Help("Left out, it stays as it is, as long as the address and the user do.") @Nullable
        String password,

        @Help("Lets flows and people change its rows, as far as their grants go.")
        boolean writable,

        @Help(
                "Who may make classes on its tables, besides admins: roles, and users as @name. They can reach all that the account can.")
        List<String> sharedWith,

        @Help("Where the times in its columns without a zone are meant.") @Default("UTC")
        String timeZone,

        @Help("For each statement.") @Range(min = 1, max = 600) @Default("30")
        int timeoutSeconds,

        @Help("The most that each Sluice server opens.") @Range(min = 1, max = 100) @Default("10")
        int connections,

        @Help("In PEM form, for sslmode=verify-full where the system doesn't know its authority.")
        @EditedAs(EditedAs.Control.TEXT_AREA)
        @Nullable
        String certificate) {
    private static final int MAX_LENGTH = 4_000;
    private static final int MAX_CERTIFICATE = 500_000;

    /** Checked, with the user and the password taken out of the url. */
    DatabaseSettings accepted() {
        var problems = new Problems();
        Stream.of(url, user, password)
                .filter(text -> text != null && (text.length() > MAX_LENGTH || text.contains("\0")))
                .findAny()
                .ifPresent(_ -> {
                    throw Failure.validation(
                            "The url, the user and the password can each have at most %,d characters, and none of them NUL."
                                    .formatted(MAX_LENGTH));
                });
        problems.catching("/url", this::address);
        problems.catching("/timeZone", this::zone);
        if (certificate != null
                && (certificate.length() > MAX_CERTIFICATE
                        || !certificate.strip().startsWith("-----BEGIN CERTIFICATE-----")))
            problems.add(
                    "/certificate",
                    "This must start with -----BEGIN CERTIFICATE-----, and have at most %,d characters."
                            .formatted(MAX_CERTIFICATE));
        Users.checkAudience(sharedWith, problems);
        problems.throwAs(Failure.VALIDATION);
        DatabaseAddress address = address();
        String account = address.user() != null ? address.user() : user;
        if (account == null || account.isBlank())
            throw Failure.validationAt("/user", "Give the account to connect as, here or in the url.");
        return new DatabaseSettings(
                address.toString(),
                account,
                address.password() != null ? address.password() : password,
                writable,
                sharedWith,
                timeZone,
                timeoutSeconds,
                connections,
                certificate);
    }

    DatabaseSettings withPassword(@Nullable String other) {
        return new DatabaseSettings(
                url, user, other, writable, sharedWith, timeZone, timeoutSeconds, connections, certificate);
    }

    DatabaseAddress address() {
        return DatabaseAddress.parse(url);
    }

    ZoneId zone() {
        try {
            return ZoneId.of(timeZone).normalized();
        } catch (DateTimeException _) {
            throw Failure.validation("%s is no time zone. Give a name such as Europe/Oslo, or an offset such as +01:00."
                    .formatted(Json.quoted(timeZone)));
        }
    }

    @Override
    public String toString() {
        return "DatabaseSettings";
    }
}
