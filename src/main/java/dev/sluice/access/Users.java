package dev.sluice.access;

import static dev.sluice.server.jooq.Tables.USERS;

import dev.sluice.server.AccessCache;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.UsersRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Problems;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** The people and service accounts of this installation. */
@Service
public class Users {
    private static final int MAX_WORDS = 500;
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}_.@+-]{0,127}");

    private static final Pattern EMAIL = Pattern.compile("[^\\s\\p{Cntrl}@,;<>]+@[^\\s\\p{Cntrl}@,;<>]+");

    /** The settings of a new user. */
    public record NewUser(
            String name,
            List<String> roles,
            Map<String, JsonNode> attributes,
            boolean service,
            @Nullable String password,
            @Nullable String email,
            List<String> sharedWith,
            @Nullable String timeZone) {}

    /** What is left out stays as it is. An empty {@code email} or {@code timeZone} removes it. */
    public record Update(
            @Nullable List<String> roles,
            @Nullable Map<String, JsonNode> attributes,
            @Nullable String email,
            @Nullable List<String> sharedWith,
            @Nullable Boolean active,
            @Nullable String timeZone) {
        /** What anyone may set for themself. */
        public static Update ofOwn(@Nullable String email, @Nullable String timeZone) {
            return new Update(null, null, email, null, null, timeZone);
        }
    }

    private final Database database;
    private final Cluster cluster;
    private final TimeZones zones;
    private final AccessCache<UUID, User> byId;

    private final ObjectProvider<DeactivationListener> listeners;

    /** @param listeners looked up lazily, as they depend on this service */
    Users(Database database, Cluster cluster, TimeZones zones, ObjectProvider<DeactivationListener> listeners) {
        this.zones = zones;
        this.listeners = listeners;
        this.database = database;
        this.cluster = cluster;
        byId = new AccessCache<>(cluster, 10_000, id -> user(database.sql().fetchSingle(USERS, USERS.ID.eq(id))));
    }

    public User create(User caller, NewUser user) {
        return add(database.sql(), caller, user);
    }

    /** @param outer may be a transaction, which it is then part of */
    public static User add(DSLContext outer, User caller, NewUser user) {
        caller.requireAdmin("add users");
        var problems = new Problems();
        checkWord(user.name(), "/name", problems);
        checkWords(user.roles(), "/roles", problems);
        checkAudience(user.sharedWith(), problems);
        String email = email(user.email(), problems);
        String zone = TimeZones.checked(user.timeZone(), problems);
        String password = user.password();
        if (password != null) problems.catching("/password", () -> Passwords.check(password, user.service()));
        problems.throwAs(Failure.VALIDATION);
        String hash = password == null ? null : Passwords.hash(password);
        return outer.transactionResult(transaction -> checkAndAudit(
                transaction.dsl(),
                caller,
                Audit.Action.USER_ADDED,
                transaction
                        .dsl()
                        .insertInto(USERS)
                        .set(USERS.ID, UUID.randomUUID())
                        .set(USERS.NAME, user.name())
                        .set(USERS.ROLES, user.roles().stream().distinct().toArray(String[]::new))
                        .set(USERS.ATTRIBUTES, Database.json(user.attributes()))
                        .set(USERS.SERVICE, user.service())
                        .set(USERS.EMAIL, email)
                        .set(USERS.TIME_ZONE, zone)
                        .set(USERS.SHARED_WITH, user.sharedWith().toArray(String[]::new))
                        .set(USERS.PASSWORD_HASH, hash)
                        .onConflictDoNothing()
                        .returning()
                        .fetchOptional(Users::user)
                        .orElseThrow(
                                () -> Failure.conflict("There is already a user called %s.".formatted(user.name())))));
    }

    /** Refuses a combination of settings that is unsafe, on the user as just written, and adds the audit entry. */
    private static User checkAndAudit(DSLContext transaction, User caller, Audit.Action action, User user) {
        if (user.isAdmin() && !user.sharedWith().isEmpty())
            throw Failure.validation(
                    "An account with the role admin can't be shared: whoever runs a flow as it would be an admin.");
        Audit.add(
                transaction,
                caller.name(),
                action,
                user.name(),
                Audit.listing("roles", user.roles())
                        + (user.service() ? "; " + Audit.listing("shared with", user.sharedWith()) : ""));
        return user;
    }

    public User update(User caller, String name, Update update) {
        // Anyone may change their own email address and time zone.
        if (!update.equals(Update.ofOwn(update.email(), update.timeZone()))) caller.requireAdmin("change users");
        User user = named(caller, name);
        var problems = new Problems();
        // Only what is given is written, or a change of email would bring back roles that were just taken away.
        UsersRecord row = USERS.newRecord();
        row.setName(user.name());
        List<String> roles = update.roles();
        if (roles != null) {
            checkWords(roles, "/roles", problems);
            if (user.name().equals(User.ADMIN) && !roles.contains(User.ADMIN))
                problems.add("/roles", "The user admin keeps the role admin.");
            row.setRoles(roles.stream().distinct().toArray(String[]::new));
        }
        if (update.sharedWith() != null) {
            checkAudience(update.sharedWith(), problems);
            row.setSharedWith(update.sharedWith().toArray(String[]::new));
        }
        if (update.attributes() != null) row.setAttributes(Database.json(update.attributes()));
        if (update.email() != null) row.setEmail(email(update.email(), problems));
        String zone = TimeZones.checked(update.timeZone(), problems);
        Boolean active = update.active();
        if (active != null) row.setActive(active);
        boolean departs = user.active() && Boolean.FALSE.equals(active);
        if (departs) row.setStamp(UUID.randomUUID());
        if (departs && (user.name().equals(User.ADMIN) || user.id().equals(caller.id())))
            problems.add("/active", "Neither you nor the user admin can be deactivated.");
        problems.throwAs(Failure.VALIDATION);
        Audit.Action action = departs
                ? Audit.Action.USER_DEACTIVATED
                : !user.active() && Boolean.TRUE.equals(active)
                        ? Audit.Action.USER_REACTIVATED
                        : Audit.Action.USER_CHANGED;
        return cluster.change(Cluster.Topic.ACCESS, sql -> {
            if (update.timeZone() != null) zones.setOwn(sql, user.id(), zone);
            User changed = checkAndAudit(
                    sql,
                    caller,
                    action,
                    user(sql.update(USERS)
                            .set(row)
                            .where(USERS.ID.eq(user.id()))
                            .returning()
                            .fetchSingle()));
            if (departs) listeners.forEach(listener -> listener.deactivated(sql, changed));
            return changed;
        });
    }

    public List<User> list(User caller) {
        caller.requireAdmin("list users");
        return database.sql().selectFrom(USERS).orderBy(DSL.lower(USERS.NAME)).fetch(Users::user);
    }

    static List<User> serviceAccounts(DSLContext sql) {
        return sql.selectFrom(USERS)
                .where(USERS.SERVICE.isTrue())
                .orderBy(DSL.lower(USERS.NAME))
                .fetch(Users::user);
    }

    /** The caller themself or, for an admin, anyone. */
    public User named(User caller, String name) {
        if (caller.name().equalsIgnoreCase(name)) return caller;
        caller.requireAdmin("manage other users");
        return find(name).orElseThrow(() -> Failure.notFound("user", name));
    }

    /** The matching users who can act on a notification: no service account, viewer or deactivated user. */
    public static List<User> people(DSLContext sql, Condition which) {
        return sql.selectFrom(USERS).where(which, USERS.SERVICE.isFalse()).fetch(Users::user).stream()
                .filter(User::mayAct)
                .toList();
    }

    public static List<User> withAny(DSLContext sql, List<String> roles) {
        return people(
                sql, DSL.arrayOverlap(USERS.ROLES, DSL.val(roles.toArray(String[]::new), USERS.ROLES.getDataType())));
    }

    public static List<User> admins(DSLContext sql) {
        return withAny(sql, List.of(User.ADMIN));
    }

    /** Who is notified about a flow: its active owners or, without any, the admins. */
    public static List<User> ownersOrAdmins(DSLContext sql, UUID[] owners) {
        List<User> active = people(sql, USERS.ID.in(owners));
        return active.isEmpty() ? admins(sql) : active;
    }

    public Optional<User> find(String name) {
        return find(database.sql(), name);
    }

    public static Optional<User> find(DSLContext sql, String name) {
        if (!isWord(name)) return Optional.empty();
        return sql.selectFrom(USERS).where(USERS.NAME.equalIgnoreCase(name)).fetchOptional(Users::user);
    }

    public User get(UUID id) {
        return byId.get(id);
    }

    public User admin() {
        return find(User.ADMIN).orElseThrow();
    }

    private static @Nullable String email(@Nullable String given, Problems problems) {
        if (given == null || given.isBlank()) return null;
        if (!isEmail(given.strip())) problems.add("/email", "This must be one address, such as name@example.com.");
        return given.strip();
    }

    static boolean isEmail(String text) {
        return text.length() <= 254 && EMAIL.matcher(text).matches();
    }

    public static boolean isWord(String text) {
        return WORD.matcher(text).matches();
    }

    public static List<String> requireWords(List<String> words) {
        var problems = new Problems();
        checkWords(words, "", problems);
        problems.throwAs(Failure.VALIDATION);
        return words;
    }

    /** Roles, and users' names with @ in front. */
    public static void checkAudience(List<String> words, Problems problems) {
        checkWords(words.stream().map(word -> word.replaceFirst("^@", "")).toList(), "/sharedWith", problems);
    }

    public static void checkWords(List<String> words, String place, Problems problems) {
        if (words.size() > MAX_WORDS) problems.add(place, "This can have at most %d entries.".formatted(MAX_WORDS));
        for (int i = 0; i < words.size(); i++) checkWord(words.get(i), place + "/" + i, problems);
    }

    private static void checkWord(String word, String place, Problems problems) {
        if (!isWord(word))
            problems.add(
                    place,
                    "This must be one word of letters, digits and _ . @ + -, at most 128 long, that begins with a letter or a digit.");
    }

    static User user(UsersRecord row) {
        return new User(
                row.getId(),
                row.getName(),
                List.of(row.getRoles()),
                Database.json(row.getAttributes()),
                row.getService(),
                row.getEmail(),
                List.of(row.getSharedWith()),
                row.getActive(),
                row.getTimeZone());
    }

    /** Is called when a user is deactivated, in the transaction that does it. */
    public interface DeactivationListener {
        void deactivated(DSLContext transaction, User user);
    }
}
