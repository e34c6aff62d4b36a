package dev.sluice.access;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A person or a service account. Whoever starts a run is its caller, and the run does everything as them.
 *
 * @param attributes facts that grants and flows can look at, such as a region
 * @param email where notifications go
 * @param sharedWith for a service account, the roles and users who may have their flows run as it
 * @param timeZone null if they use the installation's
 */
public record User(
        UUID id,
        String name,
        List<String> roles,
        JsonNode attributes,
        boolean service,
        @Nullable String email,
        List<String> sharedWith,
        boolean active,
        @Nullable String timeZone)
        implements Named {
    public static final String ADMIN = "admin";
    public static final String BUILDER = "builder";
    public static final String VIEWER = "viewer";

    /** May read the metrics. */
    public static final String MONITOR = "monitor";

    @JsonIgnore
    public boolean isAdmin() {
        return roles.contains(ADMIN);
    }

    /** A viewer never runs or changes anything, whatever their other roles allow. */
    public boolean onlyViews() {
        return roles.contains(VIEWER) && !isAdmin();
    }

    /** Whether they may run or change anything at all. */
    public boolean mayAct() {
        return active && !onlyViews();
    }

    public void requireMayAct(String to) {
        if (!mayAct()) throw Failure.permission("A viewer can't %s.".formatted(to));
    }

    /** Call this when someone has just authenticated with a key, a token or a cookie. */
    public User requireActive() {
        if (!active) throw new Failure(Failure.UNAUTHENTICATED, "The user %s has been deactivated.".formatted(name));
        return this;
    }

    public boolean builds() {
        return isAdmin() || (roles.contains(BUILDER) && !onlyViews());
    }

    public boolean hasAny(Collection<String> wanted) {
        return isAdmin() || !Collections.disjoint(roles, wanted);
    }

    public void requireAdmin(String to) {
        if (!isAdmin()) throw Failure.permission("Only an admin may %s.".formatted(to));
    }

    /** Whether the list has one of this user's roles, or their name. A name has @ in front, so that it can't be mistaken for a role. */
    public boolean isAmong(List<String> rolesAndNames) {
        return hasAny(rolesAndNames) || rolesAndNames.contains("@" + name);
    }

    /** This user as an admin, for reads that Sluice makes itself, such as of the objects that a grant's condition refers to. */
    public User unrestricted() {
        return new User(id, name, List.of(ADMIN), attributes, service, email, sharedWith, active, timeZone);
    }

    /** What {@code $user} is in a binding. */
    public JsonNode asValue() {
        ObjectNode value = Json.object().put("id", id.toString()).put("name", name);
        roles.forEach(value.putArray("roles")::add);
        return value.set("attributes", attributes);
    }
}
