package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.hangs;
import static dev.sluice.testing.FakeTurn.says;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.options.FilePayload;
import dev.sluice.testing.App;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class TeamScreensTest {
    @Test
    void aGoalIsSteeredFromItsBannerAndWorkersShowInTheDrawerAndTheLog() {
        var gate = new CountDownLatch(1);
        FakeModel verifier = FakeModel.that(FakeTurn.inTurn(
                says("{\"met\": false, \"reason\": \"Ticket 14 has no reply yet.\"}"),
                says("{\"met\": true, \"reason\": \"Each has a reply.\"}")));
        FakeModel model = FakeModel.byTask((task, results) -> {
            if (task.startsWith("Read ticket"))
                return task.endsWith("12") ? says("A refund.") : FakeTurn.after(gate, says("A delay."));
            if (task.startsWith("/goal"))
                return results.isEmpty()
                        ? calls("delegate_to", "{agent: 'explore', tasks: ['Read ticket 12', 'Read ticket 14']}")
                        : says("I have read them.");
            return task.startsWith("A verifier") ? hangs() : says("Both have a reply now.");
        });
        TestChat chat = TestChat.of(
                model,
                "{}",
                "{verifier: '%s', tools: [{type: 'delegate', agents: ['explore']}]}".formatted(verifier.name()),
                "{}");
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/chats?chat=" + chat.name());
            screen.field("Message").fill("/goal Every open ticket has a reply");
            screen.keys("Enter");
            Locator banner = screen.page.locator(".goal");
            assertThat(banner).containsText("Goal, turn 1");
            screen.page.locator(".drawer summary").click();
            assertThat(screen.page.locator(".drawer")).containsText("2 sub-agents, 1 at work");
            assertThat(screen.page.locator(".worker").first())
                    .containsText("Read ticket 12Explorer · succeeded · 110 tokens");
            screen.shoot("goal");
            gate.countDown();
            assertThat(banner).containsText("turn 2 of 10");

            screen.press("Pause the goal");
            assertThat(banner).containsText("Goal paused");
            screen.page.reload();
            screen.press("Edit the goal");
            banner.locator("textarea").fill("Both tickets have a reply");
            screen.keys("Enter");
            assertThat(banner.locator(".text")).hasText("Both tickets have a reply");
            screen.press("Resume the goal");
            assertThat(banner).containsText("Goal met");
            screen.sees("Going on with the goal.");
            screen.keep("goal-met");
            screen.press("Dismiss the goal");
            assertThat(banner).hasCount(0);

            screen.page.navigate(
                    "/runs?run=" + chat.flow().allRuns().getFirst().path("id").stringValue());
            screen.sees("Goal not met: Ticket 14");
            screen.page.locator(".step").getByText("2 runs").click();
            screen.sees("Worker 2");
            screen.keep("run-with-workers");
            screen.page.getByText("Worker 2").click();
            assertThat(screen.page.locator(".run-head")).containsText("as its worker");

            screen.page.navigate("/flows/" + chat.name());
            screen.page.getByText("Delegates").first().click();
            screen.press("self");
            chat.flow().untilDraftHas("nodes/0/tools/0/agents/1", "self");
            screen.press("Add another");
            screen.sees("When to use");
            screen.keep("delegate-tool");
        }
    }

    @Test
    void memorySkillsAndKnowledgeAreSeenTo() throws IOException {
        String space = unique("notes");
        String skill = unique("refunds");
        for (String value : List.of("The code is 4417.", "Ring the bell."))
            ADMIN.post("memories", json("{namespace: '%s', key: '%s door', value: '%s'}", space, space, value))
                    .is(201);
        String docs = App.objectClass("{file: true}");
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/data?class=" + docs);
            screen.press("Upload files");
            screen.page.locator("vaadin-upload input[type=file]").setInputFiles(new FilePayload[] {
                new FilePayload(
                        "returns.md",
                        "text/markdown",
                        "# Returns\n\nBicycles can be returned within 45 days.".getBytes(UTF_8)),
                new FilePayload("logo.png", "image/png", new byte[] {-119, 0})
            });
            assertThat(screen.page.locator(".received .entry")).hasCount(2);
            screen.confirm("Save");
            screen.sees("Saved 2 files");
            screen.press("Knowledge");
            screen.field("Try a question").fill("How long can I return a bicycle?");
            screen.keys("Enter");
            screen.sees("within 45 days");
            screen.sees("1 of 2 files indexed");
            screen.shoot("knowledge");
            screen.confirm("Close");

            screen.page.getByText("What agents remember").click();
            screen.press("Open %s door".formatted(space));
            screen.confirm("Restore");
            assertThat(screen.field("Value")).hasValue("The code is 4417.");
            screen.button("Redact").first().click();
            screen.sees("Redact this value?");
            screen.confirm("Redact");
            assertThat(screen.field("Value")).hasValue("[redacted]");
            screen.shoot("memory");
            screen.field("Value").fill("Knock.");
            screen.confirm("Save");
            screen.sees("Knock.");
            screen.keep("memories");

            screen.page.getByText("What agents know how to do").click();
            screen.sees("New skill");
            screen.press("Import");
            screen.upload(
                    "SKILL.md",
                    "---\nname: %s\ndescription: How to refund an order.\n---\nCheck it first."
                            .formatted(skill)
                            .getBytes(UTF_8));
            screen.confirm("Import");
            screen.press("Open " + skill);
            screen.field("Instructions").fill("Check it twice.");
            screen.keep("skill");
            screen.confirm("Save");
            assertThat(screen.page.locator("vaadin-dialog[opened]")).hasCount(0);
            screen.shoot("skills");
            Path saved = screen.page
                    .waitForDownload(() -> screen.page
                            .locator(".entry:has-text('%s') a".formatted(skill))
                            .click())
                    .path();
            org.assertj.core.api.Assertions.assertThat(saved)
                    .content()
                    .contains("How to refund an order.", "Check it twice.");

            TestFlow agent =
                    FakeModel.that(says("Done.")).flow("{tools: [{type: 'skills', skills: ['refnuds']}]}", "{}");
            screen.follow("flows/%s?action=main&node=agent".formatted(agent.name()));
            screen.page.locator(".card.tool").click();
            screen.sees("No skill matches refnuds yet.");
            screen.choose(screen.setting("skills").locator("vaadin-select"), skill);
            agent.untilDraftHas("nodes/0/tools/0/skills/1", skill);
            screen.keep("skills-tool");
        }
    }

    @Test
    void aMemoryToolIsPersonalSharedOrLeftAtItsDefault() {
        TestFlow agent = FakeModel.that(says("Done.")).flow("{tools: [{type: 'memory', namespaces: ['notes']}]}", "{}");
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/flows/%s?action=main&node=agent".formatted(agent.name()));
            screen.page.locator(".card.tool").click();
            for (List<String> choice :
                    List.of(List.of("No", "false"), List.of("Yes", "true"), List.of("Default", ""))) {
                screen.choose(screen.setting("personal").locator("vaadin-select"), choice.getFirst());
                agent.untilDraftHas("nodes/0/tools/0/personal", choice.getLast());
            }
            screen.keep("memory-tool");
        }
    }
}
