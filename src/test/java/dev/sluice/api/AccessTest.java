package dev.sluice.api;

import static dev.sluice.server.jooq.Tables.SECRETS;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.access.Passwords;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class AccessTest {
    @Test
    void aRevokedKeyStopsWorkingAtOnce() {
        Client user = App.user();
        String keys = "users/" + user.name() + "/keys";
        JsonNode listed = user.items(keys).get(0);
        assertThat(listed.toString()).doesNotContain(user.key());
        user.send("DELETE", keys + "/" + listed.path("id").stringValue(), null).is(204);
        user.get("me").is(401);
    }

    @Test
    void onlyAdminsManageUsersSecretsAndModels() {
        Client builder = App.user("builder");
        builder.post("users", "{name: 'eve', roles: ['admin']}").is(403);
        builder.send("PATCH", "users/" + builder.name(), "{roles: ['admin']}").is(403);
        builder.post("users/admin/keys", "{}").is(403);
        builder.send("PUT", "secrets/X", "{value: 'x'}").is(403);
        builder.apply("models", json("{name: 'mine', provider: 'openai-chat', model: 'x'}"))
                .is(403);
    }

    @Test
    void aNameIsTakenWhateverItsCase() {
        assertThat(ADMIN.post("users", "{name: 'ADMIN'}").refused(409)).contains("already");
    }

    @Test
    void aSecretIsStoredEncryptedAndNeverShown() {
        String name = Documents.unique("TOKEN");
        assertThat(ADMIN.send("PUT", "secrets/" + name, "{value: 'hunter2-hunter2'}")
                        .ok()
                        .toString())
                .doesNotContain("hunter2");
        assertThat(ADMIN.items("secrets").toString()).contains(name).doesNotContain("hunter2");
        byte[] stored = App.bean(Database.class)
                .sql()
                .fetchSingle(SECRETS, SECRETS.NAME.eq(name))
                .getSealed();
        assertThat(new String(stored, StandardCharsets.ISO_8859_1)).doesNotContain("hunter2");
    }

    @Test
    void changingOnesPasswordNeedsTheCurrentOne() {
        Client user = App.user();
        String path = "users/" + user.name() + "/password";
        assertThat(ADMIN.send("PUT", path, "{password: 'short'}").refused(422)).contains("10");
        ADMIN.send("PUT", path, "{password: 'the first one'}").is(204);
        user.send("PUT", path, "{password: 'the second one', current: 'a guess'}")
                .is(403);
        user.send("PUT", path, "{password: 'the second one', current: 'the first one'}")
                .is(204);
        assertThat(App.bean(Passwords.class).signIn(user.name(), "the second one", ""))
                .isPresent();
    }

    @Test
    void badRequestsNameTheirCause() {
        assertThat(ADMIN.post("apply", "{nope".getBytes(UTF_8)).refused(400)).contains("line 1");
        assertThat(ADMIN.post("users", new byte[(JsonBodies.MAX_MB << 20) + 1]).refused(413))
                .contains("16 MB");
        assertThat(ADMIN.post("apply?drop=perhaps", "{format: 1}").refused(422)).contains("drop");
        assertThat(ADMIN.get("runs?limit=1001").refused(422)).contains("limit");
        assertThat(ADMIN.get("runs?status=done").refused(422)).contains("succeeded");
        assertThat(ADMIN.get("runs/17").header("Content-Type")).isEqualTo("application/problem+json");
    }
}
