package dev.sluice.trigger;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class SlackExampleTest {
    private static final String SECRET = "what-slack-signs-with";

    private static Client.Answer deliver(JsonNode event) {
        String now = String.valueOf(Instant.now().getEpochSecond());
        return App.NOBODY.send(
                "POST",
                "/hooks/slack",
                event,
                "X-Slack-Request-Timestamp",
                now,
                "X-Slack-Signature",
                "v0="
                        + new HmacUtils(HmacAlgorithms.HMAC_SHA_256, SECRET)
                                .hmacHex("v0:" + now + ":" + Json.text(event)));
    }

    @Test
    void itAcknowledgesAtOnceAndAnswersAPersonOnceInTheirThread() throws IOException {
        var slack = new FakeServer((request, exchange) -> FakeServer.send(
                exchange,
                200,
                "application/json",
                json("{ok: %s, error: 'not_in_channel'}", request.body().contains("C1"))
                        .toString()));
        var thinking = new CountDownLatch(1);
        JsonNode bundle = Json.parse(
                Files.readString(Path.of("examples/slack/bundle.json")).replace("https://slack.com", slack.url()));
        JsonEdits.put(
                bundle,
                "/flows/0/actions/0/nodes/2/model",
                Json.of(FakeModel.that(FakeTurn.after(thinking, says("Ask <!channel> & wait.")))
                        .name()));
        ADMIN.post("users", "{name: 'slack', roles: ['slack'], service: true}").ok();
        Map.of("SLACK_SIGNING_SECRET", SECRET, "SLACK_BOT_TOKEN", "the-token-of-the-bot")
                .forEach((name, value) -> ADMIN.send(
                                "PUT", "secrets/" + name, Json.object().put("value", value))
                        .ok());
        assertThat(ADMIN.post("apply", bundle).ok().path("warnings")).isEmpty();
        String mention =
                "{type: 'event_callback', event_id: '%s', event: {type: 'app_mention', text: '<@U1> hello', ts: '1.5', %s}}";

        assertThat(deliver(json("{type: 'url_verification', challenge: 'abc'}")).ok())
                .isEqualTo(json("{challenge: 'abc'}"));
        deliver(json(mention, "E1", "channel: 'C1'")).ok();
        deliver(json(mention, "E1", "channel: 'C1'")).ok();
        deliver(json(mention, "E2", "channel: 'C1', bot_id: 'B1'")).ok();
        thinking.countDown();
        var flow = new TestFlow("slack");
        flow.untilRuns("succeeded", "succeeded", "succeeded");

        assertThat(slack.received()).singleElement().satisfies(posted -> {
            assertThat(posted.json())
                    .isEqualTo(json("{channel: 'C1', thread_ts: '1.5', text: 'Ask &lt;!channel&gt; &amp; wait.'}"));
            assertThat(posted.headers().getFirst("Authorization")).isEqualTo("Bearer the-token-of-the-bot");
        });
        deliver(json(mention, "E3", "channel: 'C2'")).ok();
        Awaitility.await()
                .untilAsserted(() ->
                        assertThat(flow.allRuns().toString()).contains("Slack refused the reply: not_in_channel"));
    }
}
