package dev.sluice.access;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.sluice.value.Json;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import org.apache.commons.codec.digest.DigestUtils;
import tools.jackson.databind.JsonNode;

/** Someone with no account here, such as a user of an embedding app. They act with the roles of a service account. */
public record Guest(UUID id, String name, JsonNode attributes) {
    /** @param realm what identified them, such as one chat. The same subject in another realm is a different guest */
    public static Guest in(String realm, String subject, JsonNode attributes) {
        ByteBuffer hash = ByteBuffer.wrap(DigestUtils.sha256(Json.bytes(List.of(realm, subject))));
        // Version 8, so that it can't be the id of a user.
        var id = new UUID((hash.getLong() & ~0xF000L) | 0x8000, hash.getLong() >>> 2 | Long.MIN_VALUE);
        return new Guest(id, subject, attributes);
    }

    /** An anonymous visitor, with a new id each time. */
    public static Guest visitor() {
        return new Guest(UUID.randomUUID(), "a visitor", Json.object());
    }

    /** The visitor who holds that secret. */
    public static Guest visitor(String secret) {
        UUID hash = in("visitor", secret, Json.object()).id();
        return new Guest(
                new UUID((hash.getMostSignificantBits() & ~0xF000L) | 0x4000, hash.getLeastSignificantBits()),
                "a visitor",
                Json.object());
    }

    /** Only a visitor's id has the version of a random one. */
    @JsonIgnore
    public boolean isVisitor() {
        return id.version() == 4;
    }

    public User withRolesOf(User account) {
        return new User(
                id, name, account.roles(), attributes, false, null, List.of(), account.active(), account.timeZone());
    }
}
