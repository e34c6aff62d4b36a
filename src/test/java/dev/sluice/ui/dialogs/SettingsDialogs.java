package dev.sluice.ui.dialogs;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.ui.dialogs.DialogSteps.audited;
import static dev.sluice.ui.dialogs.DialogSteps.count;

import dev.sluice.testing.App;
import dev.sluice.testing.FakeMcp;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeSlack;
import dev.sluice.testing.FakeTokens;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.Screen;
import dev.sluice.testing.Store;
import dev.sluice.testing.TeamDatabase;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestMailAccount;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

final class SettingsDialogs {
    private SettingsDialogs() {}

    private static final String USERS = "settings?tab=users";
    private static final String ACCOUNT = "settings?tab=account";
    private static final String APPS = "settings?tab=apps";
    private static final String MAIL = "settings?tab=mail";
    private static final String CONNECTIONS = "settings?tab=connections";

    static final List<DialogRow> ALL = List.of(
            new DialogRow("NotificationButton", "notifications", it -> {
                it.open(ACCOUNT).screen.page.locator(".bell").click();
                it.closes();
            }),
            new DialogRow("ModelDialog", "edit", it -> {
                String name = unique("model");
                String model =
                        "{name: '%s', provider: 'openai-chat', model: 'small', baseUrl: 'https://%s.example/v1'}";
                ADMIN.apply("models", json(model, name, "ours")).ok();
                it.open("settings?tab=models")
                        .press("Edit " + name)
                        .fill("Model", "large")
                        .merges(
                                () -> ADMIN.apply("models", json(model, name, "theirs"))
                                        .ok(),
                                "flows/%s/export"
                                        .formatted(new FakeModel(name, null)
                                                .flow("{}", "{}")
                                                .name()),
                                audited(name),
                                "large",
                                "theirs.example");
            }),
            new DialogRow("AllowancesPage", "edit", it -> {
                String role = unique("role");
                put("allowances/role/" + role, "{maxCost: 5}");
                it.open("settings?tab=allowances")
                        .press("Edit " + role)
                        .fill("Max tokens", "70707")
                        .merges(
                                () -> put("allowances/role/" + role, "{maxCost: 3.21}"),
                                "allowances",
                                audited(role),
                                "70707",
                                "3.21");
            }),
            new DialogRow("DatabaseDialog", "edit", it -> {
                String name = unique("erp");
                TeamDatabase server = Store.POSTGRESQL.database();
                server.connect(name, "reader", server.port(), "{}").ok();
                it.open("settings?tab=databases")
                        .press("Edit " + name)
                        .press("Test")
                        .sees("It is PostgreSQL")
                        .press("More settings")
                        .fill("Timeout seconds", "77")
                        .merges(
                                () -> server.connect(name, "reader", server.port(), "{sharedWith: ['analysts']}")
                                        .ok(),
                                "databases/" + name,
                                audited(name),
                                "77",
                                "analysts");
            }),
            new DialogRow("ConnectionDialog", "edit", it -> {
                String name = unique("crm");
                Consumer<String> share = role -> put(
                        "connections/" + name,
                        "{type: 'key', key: 'k', hosts: ['crm.example'], sharedWith: ['%s']}".formatted(role));
                share.accept("everybody");
                it.open(CONNECTIONS)
                        .press("Edit " + name)
                        .fill("Header", "X-Mine")
                        .merges(() -> share.accept("theirs"), "connections/" + name, audited(name), "X-Mine", "theirs");
            }),
            new DialogRow("ConnectionDialog", "test", it -> {
                String name = new FakeTokens().connect("{clientSecret: 'wrong'}");
                it.open(CONNECTIONS)
                        .press("Test", name)
                        .sees("got no token from its provider (invalid_client). It says: No client has this secret")
                        .closes();
            }),
            new DialogRow("AppsPage", "connect", it -> {
                String name = unique("notes");
                it.open(APPS)
                        .press("Connect Notes")
                        .fill("Name", name)
                        .fill("Site", "acme")
                        .fill("Key", "k")
                        .actsOnce("Connect", audited(name));
            }),
            new DialogRow("AppsPage", "sign in", it -> {
                it.open(APPS)
                        .press("Connect Gmail")
                        .fill("Name", unique("gmail"))
                        .fill("Client id", "id")
                        .fill("Client secret", "s")
                        .screen
                        .confirm("Connect");
                it.sees("Connect my account").closes();
            }),
            new DialogRow("MailPage", "edit", it -> {
                var mail = new TestMailAccount().connected();
                it.open(MAIL)
                        .press("Edit " + mail.name)
                        .fill("Address", "mine@shop.example")
                        .merges(
                                () -> put(
                                        "connections/" + mail.name,
                                        "{type: 'basic', username: '%s', password: 'its password', mail: %s, sharedWith: ['theirs']}"
                                                .formatted(mail.address, mail.servers())),
                                "connections/" + mail.name,
                                audited(mail.name),
                                "mine@shop.example",
                                "theirs");
            }),
            new DialogRow("MailPage", "test", it -> {
                var mail = new TestMailAccount();
                mail.connect("wrong").ok();
                it.open(MAIL)
                        .press("Test", mail.name)
                        .sees("refused to sign the mail account")
                        .closes();
            }),
            new DialogRow("ChannelDialog", "edit", it -> {
                String robot = App.account();
                TestChat chat = TestChat.of(
                        FakeModel.that(FakeTurn.says("Hello.")), "{}", "{}", "{runBy: ['%s']}".formatted(robot));
                FakeSlack slack = new FakeSlack().publish(chat, null);
                it.open(APPS)
                        .press("Edit", chat.name())
                        .fill("Signing secret", FakeSlack.SIGNING_SECRET)
                        .merges(() -> slack.publish(chat, robot), "channels", audited(chat.name()), robot);
            }),
            new DialogRow("ChannelDialog", "disconnect", it -> {
                TestChat chat = TestChat.of(FakeModel.that(FakeTurn.says("Hello.")));
                new FakeSlack().publish(chat, null);
                it.open(APPS).press("Disconnect", chat.name()).actsOnce("Disconnect", count("channels"));
            }),
            new DialogRow("ChannelLinksSection", "code", it -> {
                FakeSlack slack = new FakeSlack().publish(TestChat.of(FakeModel.that(FakeTurn.says("Hello."))), null);
                it.open(ACCOUNT)
                        .press("Link", slack.bot)
                        .sees("in a direct message")
                        .closes();
            }),
            new DialogRow("ConnectionsPage", "tools", it -> {
                String name = FakeMcp.connect(new FakeServer(new FakeMcp()).url(), "{}");
                it.open(CONNECTIONS)
                        .press("Tools", name)
                        .sees("Finds an order.")
                        .closes();
            }),
            new DialogRow("ConnectionsPage", "server", it -> {
                String name = unique("shop");
                String url = new FakeServer(new FakeMcp()).url();
                Consumer<String> share = role -> ADMIN.post(
                                "mcp-servers", json("{name: '%s', url: '%s', sharedWith: ['%s']}", name, url, role))
                        .ok();
                share.accept("everybody");
                it.open(CONNECTIONS)
                        .press("Edit " + name)
                        .fill("URL", url + "/moved")
                        .merges(() -> share.accept("theirs"), "mcp-servers", audited(name), url + "/moved", "theirs");
            }),
            new DialogRow("ConnectionsPage", "search", it -> {
                put("search-provider", "{engine: 'searxng', url: 'https://ours.example'}");
                try {
                    it.open(CONNECTIONS)
                            .press("Change the provider")
                            .fill("URL", "https://mine.example")
                            .merges(
                                    () -> put("search-provider", "{engine: 'searxng', url: 'https://theirs.example'}"),
                                    "search-provider",
                                    count("audit?action=connection"),
                                    "theirs.example");
                } finally {
                    ADMIN.send("DELETE", "search-provider", null);
                }
            }),
            new DialogRow("RulesPage", "edit", it -> {
                String flow = App.flow("{}").name();
                String rule = "{flow: '%s', tool: '*', effect: 'block', message: 'No.', when: '{{ %s }}'}";
                String id = ADMIN.post("rules", json(rule, flow, "1 > 2"))
                        .ok()
                        .path("id")
                        .stringValue();
                it.open("settings?tab=rules")
                        .press("Edit the rule", flow)
                        .fill("Message", "Not today.")
                        .merges(
                                () -> put("rules/" + id, rule.formatted(flow, "7 > 3")),
                                "rules",
                                count("audit?action=rule"),
                                "Not today.",
                                "7 > 3");
            }),
            new DialogRow("SecretPages", "edit", it -> {
                String name = unique("KEY").toUpperCase(Locale.ROOT);
                put("secrets/" + name, "{value: 'the first value'}");
                it.open("settings?tab=secrets")
                        .press("Edit " + name)
                        .fill("Value", "the second value")
                        .refusesAfter("Save", () -> put("secrets/" + name, "{value: 'their new value'}"), "secrets")
                        .press("Load their version")
                        .sees("Type yours again");
                assertThat(it.screen.field("Value")).isEmpty();
                it.fill("Value", "the second value").actsOnce("Save", audited(name));
            }),
            new DialogRow("SettingsView", "delete", it -> {
                String role = unique("clerk");
                put("allowances/role/" + role, "{maxTokens: 1000}");
                it.open("settings?tab=allowances")
                        .press("Delete the allowance of " + role)
                        .actsOnce("Delete", count("allowances"));
            }),
            new DialogRow("RemovalDialog", "delete", it -> {
                String name = unique("KEY").toUpperCase(Locale.ROOT);
                put("secrets/" + name, "{value: 'the first value'}");
                it.open("settings?tab=secrets").press("Delete " + name).actsOnce("Delete", count("secrets"));
            }),
            new DialogRow("InstallationPage", "time zone", it -> {
                try {
                    it.open("settings?tab=installation")
                            .press("Edit the time zone")
                            .merges(
                                    () -> patch("settings", "{timeZone: 'Europe/London'}"),
                                    "settings",
                                    count("audit?action=settings"),
                                    "Europe/London");
                } finally {
                    patch("settings", "{timeZone: ''}");
                }
            }),
            new DialogRow("UserPages", "add", it -> {
                String name = unique("user");
                it.open(USERS).press("Add a user").fill("Name", name).actsOnce("Add", audited(name));
            }),
            new DialogRow("UserPages", "edit", it -> {
                String name = App.user("admin").name();
                it.open(USERS)
                        .press("Edit " + name)
                        .fill("Email", name + "@mine.example")
                        .merges(
                                () -> patch("users/" + name, "{roles: ['demoted']}"),
                                "users",
                                audited(name),
                                name + "@mine.example",
                                "demoted");
            }),
            new DialogRow("UserPages", "more", it -> {
                String name = App.account();
                it.open(USERS).press("More for " + name).closes();
            }),
            new DialogRow("UserPages", "erase", it -> {
                String name = App.account();
                it.open(USERS).press("More for " + name).press("Erase").actsOnce("Erase", audited(name));
            }),
            new DialogRow("UserPages", "password", it -> {
                String name = App.user().name();
                it.open(USERS)
                        .press("Password", name)
                        .fill("New password", Screen.PASSWORD)
                        .actsOnce("Set the password", audited(name));
            }),
            new DialogRow("UserPages", "own email", it -> {
                String me = it.screen.user().name();
                try {
                    it.open(ACCOUNT)
                            .press("Email")
                            .fill("Email", me + "@mine.example")
                            .merges(
                                    () -> patch("users/" + me, "{attributes: {desk: '%s'}}".formatted(unique("d"))),
                                    "users",
                                    audited(me),
                                    me + "@mine.example");
                } finally {
                    patch("users/" + me, "{email: ''}");
                }
            }),
            new DialogRow("UserPages", "own time zone", it -> {
                String me = it.screen.user().name();
                try {
                    it.open(ACCOUNT)
                            .press("Time zone")
                            .merges(
                                    () -> patch("users/" + me, "{timeZone: 'Atlantic/Faroe'}"),
                                    "users",
                                    audited(me),
                                    "Atlantic/Faroe");
                } finally {
                    patch("users/" + me, "{timeZone: ''}");
                }
            }),
            new DialogRow("KeysPage", "keys", it -> {
                String name = App.user().name();
                it.open(USERS).press("Keys", name).closes();
            }),
            new DialogRow(
                    "KeysPage",
                    "create",
                    it -> it.open(ACCOUNT)
                            .press("Create a key")
                            .actsOnce(
                                    "Create",
                                    count("users/%s/keys"
                                            .formatted(it.screen.user().name())))),
            new DialogRow("KeysPage", "new key", it -> {
                it.open(ACCOUNT)
                        .press("Create a key")
                        .press("Create")
                        .sees("shown only this once")
                        .screen
                        .keys("Escape");
                it.closes();
            }),
            new DialogRow("KeysPage", "revoke", it -> {
                String keys = "users/%s/keys".formatted(it.screen.user().name());
                String name = unique("key");
                ADMIN.post(keys, json("{name: '%s'}", name)).ok();
                it.open(ACCOUNT).press("Revoke the key", name).actsOnce("Revoke", count(keys));
            }));

    private static void put(String path, String body) {
        ADMIN.send("PUT", path, body).ok();
    }

    private static void patch(String path, String body) {
        ADMIN.send("PATCH", path, body).ok();
    }
}
