package dev.sluice.catalog;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.Audit;
import dev.sluice.access.Shareable;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import dev.sluice.value.Problems;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Who has a flow or a class. In a change, what is left out stays as it is.
 *
 * @param owners the names of users. They edit it, choose its owners, and are told when it needs attention
 */
public record Sharing(
        @Nullable List<String> owners,
        @Nullable List<String> editors,
        @Nullable List<String> viewers) {
    /** Which of the things that someone may open are wanted. */
    public enum Scope {
        MINE,
        SHARED,
        ALL;

        public static Scope of(String word) {
            return Stream.of(values())
                    .filter(scope -> scope.toString().equals(word))
                    .findFirst()
                    .orElseThrow(() -> Failure.validation("scope must be mine, shared or all."));
        }

        /** An admin may open everything, but not everything has been shared with them. */
        public boolean has(Shareable thing, User user) {
            return thing.isOpenTo(user)
                    && switch (this) {
                        case MINE -> thing.isOwnedBy(user);
                        case SHARED ->
                            !thing.isOwnedBy(user)
                                    && Stream.of(thing.editors(), thing.viewers())
                                            .flatMap(List::stream)
                                            .anyMatch(user.roles()::contains);
                        case ALL -> true;
                    };
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Sharing of(Shareable thing, Users users) {
        return new Sharing(ownersOf(thing, users), thing.editors(), thing.viewers());
    }

    public static List<String> ownersOf(Shareable thing, Users users) {
        return thing.owners().stream().map(id -> users.get(id).name()).toList();
    }

    /** For the audit log. */
    static String describe(List<String> editors, List<String> viewers) {
        return Audit.listing("editors", editors) + "; " + Audit.listing("viewers", viewers);
    }

    /** Tells the audit log, if these roles are others than it had. */
    public static void audit(
            DSLContext sql,
            User author,
            Audit.Action action,
            String name,
            @Nullable Shareable before,
            List<String> editors,
            List<String> viewers) {
        String now = describe(editors, viewers);
        if (!now.equals(before == null ? describe(List.of(), List.of()) : describe(before.editors(), before.viewers())))
            Audit.add(sql, author.name(), action, name, now);
    }

    public void checkRoles() {
        var problems = new Problems();
        Users.checkWords(requireNonNullElse(editors, List.of()), "/editors", problems);
        Users.checkWords(requireNonNullElse(viewers, List.of()), "/viewers", problems);
        problems.throwAs(Failure.VALIDATION);
    }

    /** A copy of a flow's or a class's document, with these roles. */
    public JsonNode into(JsonNode document) {
        ObjectNode shared = document.deepCopy().asObject();
        Map.of("editors", Optional.ofNullable(editors), "viewers", Optional.ofNullable(viewers))
                .forEach((key, roles) -> roles.ifPresent(
                        given -> JsonEdits.put(shared, "/" + key, given.isEmpty() ? null : Json.of(given))));
        return shared;
    }

    /** The owners that it will have. One who has been deactivated may stay, but can't be added. */
    public List<UUID> ownersFor(Shareable thing, User author, DSLContext sql) {
        if (owners == null) return thing.owners();
        List<UUID> ids = owners.stream()
                .map(name -> Users.find(sql, name)
                        .filter(user -> thing.isOwnedBy(user) || (user.mayAct() && !user.service()))
                        .orElseThrow(() -> Failure.validation(
                                "%s can't be an owner, who is an active user and no viewer or service account."
                                        .formatted(Json.quoted(name))))
                        .id())
                .distinct()
                .toList();
        if (ids.isEmpty()) throw Failure.validation("There must be at least one owner.");
        if (!ids.equals(thing.owners()) && !thing.isOwnedBy(author))
            author.requireAdmin("change the owners without being one");
        return ids;
    }
}
