package dev.sluice.access;

import dev.sluice.value.Named;
import java.util.List;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/** The secrets and service accounts that flows can name. Each list is read when it is first asked for. */
public final class Usable {
    private final DSLContext sql;
    private @Nullable List<Secrets.Listed> secrets;
    private @Nullable List<User> accounts;

    private Usable(DSLContext sql) {
        this.sql = sql;
    }

    public static Usable in(DSLContext sql) {
        return new Usable(sql);
    }

    public List<Secrets.Listed> secrets() {
        if (secrets == null) secrets = Secrets.of(sql, Secrets.TEAM);
        return secrets;
    }

    public List<User> accounts() {
        if (accounts == null) accounts = Users.serviceAccounts(sql);
        return accounts;
    }

    public List<String> secretsFor(User author) {
        return Named.names(secrets().stream()
                .filter(secret -> author.isAmong(secret.sharedWith()))
                .toList());
    }

    public List<String> accountsFor(User author) {
        return Named.names(accounts().stream()
                .filter(account -> author.isAmong(account.sharedWith()))
                .toList());
    }
}
