package dev.sluice.ui.designer;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Sharing;
import dev.sluice.connect.McpFunction;
import dev.sluice.connect.McpTarget;
import dev.sluice.flow.setting.UsesMcpServer;
import dev.sluice.ui.form.FormResources;
import dev.sluice.ui.form.ScheduleZones;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import dev.sluice.value.Names;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the author of a draft may choose from in its settings. */
record DraftResources(DraftEditor.Factory services, DraftEditor editor) implements FormResources {
    @Override
    public List<String> secrets() {
        return services.drafts().usable().secretsFor(services.caller());
    }

    @Override
    public List<String> accounts() {
        return services.drafts().usable().accountsFor(services.caller());
    }

    @Override
    public List<String> connections(@Nullable String app) {
        return services.drafts().usable().webConnectionsFor(services.caller(), app);
    }

    @Override
    public boolean hasAccounts(String connection) {
        return services.drafts().usable().hasAccounts(services.caller(), connection);
    }

    @Override
    public List<String> mailAccounts() {
        return services.drafts().usable().mailAccountsFor(services.caller());
    }

    @Override
    public List<String> mcpServers() {
        return services.drafts().usable().mcpServersFor(services.caller());
    }

    @Override
    public List<String> skills() {
        return services.skills().names(services.caller());
    }

    @Override
    public String author() {
        return services.caller().name();
    }

    @Override
    public BackgroundTask.Loader<List<McpFunction>> mcpToolsAt(String place) {
        User caller = services.caller();
        // The request carries the flow's secrets, so its sender must be one who could save it.
        services.drafts().requireAllowed(caller, editor.checked().flow());
        McpTarget target = mcpServerAt(place);
        return () -> services.mcp().show(caller, target);
    }

    @Override
    public List<String> allowedMcpToolsAt(String place, List<String> present) {
        return editor.isEditable()
                ? services.mcpTools().allowed(editor.stored().id(), mcpServerAt(place), present)
                : List.of();
    }

    private McpTarget mcpServerAt(String place) {
        UsesMcpServer part = editor.checkAt(place)
                .flatMap(check -> check.enclosing(UsesMcpServer.class))
                .orElseThrow();
        return part.target(
                part.headers().fixed(services.caller()),
                services.catalog().snapshot().env());
    }

    @Override
    public ScheduleZones zones() {
        return new ScheduleZones(services.zones(), services.users(), services.currentUser());
    }

    @Override
    public Optional<Runnable> accountMaker(String place) {
        return services.caller().isAdmin() && editor.document().at(place).isMissingNode()
                ? Optional.of(() -> runAsNewAccount(place))
                : Optional.empty();
    }

    /** The account gets one role, of its own name, which may run the action and nothing else yet. The flow's editors may use it. */
    private void runAsNewAccount(String place) {
        Users users = services.users();
        User caller = services.caller();
        // Never one that is there already, as that may have more rights than this flow should get.
        String name = Names.unused(
                Texts.head(editor.stored().name(), 40) + "_robot",
                users.list(caller).stream()
                        .flatMap(user -> Stream.concat(Stream.of(user.name()), user.roles().stream()))
                        .toList());
        users.create(
                caller,
                new Users.NewUser(
                        name,
                        List.of(name),
                        Map.of(),
                        true,
                        null,
                        null,
                        Stream.concat(
                                        Sharing.ownersOf(editor.stored(), users).stream()
                                                .map(owner -> "@" + owner),
                                        editor.stored().editors().stream())
                                .toList(),
                        null));
        editor.rewrite(document -> {
            JsonEdits.put(document, place, Json.of(name));
            JsonEdits.append(document, editor.actionPlace() + "/runBy", Json.of(name));
            return editor.selected();
        });
    }
}
