package dev.sluice.flow.check;

import dev.sluice.access.ConnectionRef;
import dev.sluice.access.SecretRef;
import dev.sluice.access.UsableResources;
import dev.sluice.access.User;
import dev.sluice.connect.Accounts;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Action;
import dev.sluice.flow.CallGraph;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Flow;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Node;
import dev.sluice.flow.setting.AccountRef;
import dev.sluice.flow.setting.ClassRef;
import dev.sluice.flow.setting.EnvReads;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.flow.setting.MayCallActions;
import dev.sluice.flow.setting.ReadsPastConversations;
import dev.sluice.flow.setting.RunsSql;
import dev.sluice.flow.setting.SecretFinder;
import dev.sluice.flow.setting.SigningSecrets;
import dev.sluice.flow.setting.SkillName.UsesSkills;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.flow.setting.UsesMcp;
import dev.sluice.flow.trigger.RunAs;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.script.Env;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Checks that a flow's author may build on the classes, secrets, connections, service accounts, MCP servers and flows that it names. */
final class AuthorPermissions {
    private final User author;
    private final UsableResources usable;
    private final Schema schema;
    private final CheckResults findings;
    private final CatalogSnapshot snapshot;
    private final Predicate<UUID> editsFlow;
    private final List<Problem> refusals = new ArrayList<>();

    AuthorPermissions(
            User author,
            UsableResources usable,
            CatalogSnapshot snapshot,
            Predicate<UUID> editsFlow,
            CheckResults findings) {
        this.snapshot = snapshot;
        this.editsFlow = editsFlow;
        this.author = author;
        this.usable = usable;
        schema = snapshot.schema();
        this.findings = findings;
    }

    List<Problem> refusals(Flow flow) {
        Shapes.all(HttpFields.class, flow).forEach(sent -> sent.secrets().forEach(name -> checkSecret(sent, name)));
        Shapes.all(SecretFinder.Sender.class, flow)
                .flatMap(sender -> sender.secrets().stream())
                .forEach(in -> in.ofTheTeam().forEach(name -> checkSecret(in.setting(), name)));
        Shapes.all(SecretFinder.Sender.class, flow)
                .filter(SecretFinder.Sender::hasBoundHost)
                .forEach(this::checkHosts);
        Shapes.all(UsesSkills.class, flow)
                .filter(tool -> tool.edit() && !author.isAdmin())
                .forEach(tool -> checkSkills(tool, flow));
        Shapes.all(SecretRef.class, flow).forEach(secret -> checkSecret(secret, secret.name()));
        Shapes.all(Record.class, flow)
                .forEach(part -> SigningSecrets.of(part).forEach(name -> checkSecret(part, name)));
        Shapes.all(Record.class, flow).forEach(part -> EnvReads.ofPart(part).forEach(name -> checkValue(part, name)));
        Shapes.all(UsesMcp.class, flow).forEach(this::checkMcp);
        Shapes.all(ConnectionRef.class, flow).forEach(this::checkConnection);
        Shapes.all(AccountRef.class, flow)
                .filter(account -> !UsableResources.mayPin(author, account.name()))
                .forEach(account -> refuse(
                        account, "Only its owner or an admin may pin the account of %s.".formatted(account.name())));
        var own = new CatalogSnapshot.FlowVersion(new UUID(0, 0), 0, flow);
        flow.actions()
                .forEach(action -> action.triggers()
                        .forEach(trigger -> checkAccount(trigger, FlowContext.of(snapshot, own, action))));
        Shapes.all(ClassRef.class, flow)
                .filter(used -> schema.find(used.name())
                        .filter(dataClass -> !dataClass.isBuiltIn() && !dataClass.isEditedBy(author))
                        .isPresent())
                .forEach(used -> refuseClass(used, used.name()));
        // A query can name a class that no setting lists.
        Shapes.all(RunsSql.class, flow)
                .filter(sql -> Shapes.all(ClassRef.class, sql).findAny().isEmpty())
                .forEach(sql -> sql.classesRead(schema).stream()
                        .filter(read -> !read.isEditedBy(author))
                        .forEach(read -> refuseClass(sql, read.name())));
        if (!author.isAdmin())
            Shapes.all(UsesDataSource.class, flow)
                    .filter(part -> part.queries() && isOnMessages(part))
                    .forEach(
                            part -> refuse(
                                    part,
                                    "Only an admin may have a flow query $Message, as that reaches its caller's chats with every flow."));
        Shapes.all(ReadsPastConversations.class, flow)
                .filter(tool -> !author.isAdmin() && !tool.thisChatOnly())
                .forEach(tool -> refuse(
                        tool,
                        "Only an admin may have an agent read its caller's chats with every flow. Set thisChatOnly."));
        for (Action action : flow.actions())
            Shapes.all(MayCallActions.class, action)
                    .forEach(call -> checkCalls(call, FlowContext.of(snapshot, own, action)));
        return refusals;
    }

    private void refuseClass(Object part, String name) {
        refuse(part, "Only an editor of the class %s may use it in a flow.".formatted(name));
    }

    private boolean isOnMessages(UsesDataSource part) {
        return Optional.ofNullable(findings.checks().get(findings.placeOf(part)))
                .flatMap(Check::subject)
                .filter(DataClass::isBuiltIn)
                .isPresent();
    }

    /** A run acts as its caller, so an admin who ran this flow would otherwise make the call for its author. */
    private void checkCalls(MayCallActions call, FlowContext from) {
        call.reached(from)
                .filter(to -> !to.flow().name().equals(from.flow().name())
                        && !to.action().isPrivate()
                        && !to.action().mayBeCalledBy(author)
                        && !editsFlow.test(to.version().flowId()))
                .findFirst()
                .ifPresent(to -> refuse(
                        call,
                        "Only someone who may run %s, or who edits the flow %s, may call it from a flow."
                                .formatted(to.action().name(), to.flow().name())));
    }

    private void checkValue(Object part, String name) {
        if (name.isEmpty())
            findings.problems()
                    .add(
                            findings.placeOf(part),
                            "Name the value, as in $env.API_URL, so that Sluice can tell which ones the flow needs.");
        else if (!snapshot.env().names().contains(name))
            findings.mistakes().add(new Problem(findings.placeOf(part), Env.whyMissing(name), Problem.Code.MISSING));
    }

    private void checkMcp(UsesMcp part) {
        for (String name : part.connected()) {
            if (name.isEmpty() || usable.mcpServersFor(author).contains(name)) continue;
            if (author.isAdmin()) warn(part, "No MCP server called %s has been connected yet.".formatted(name));
            else refuse(part, "No admin has shared an MCP server called %s with you.".formatted(name));
        }
    }

    private void checkConnection(ConnectionRef named) {
        if (named.name().isEmpty() || usable.apiConnectionsFor(author).contains(named.name())) return;
        if (author.isAdmin()) warn(named, "No connection called %s has been set up yet.".formatted(named.name()));
        else refuse(named, "No admin has shared a connection called %s with you.".formatted(named.name()));
    }

    /** Otherwise a caller or a model could have the secret sent to a server of their own. */
    private void checkHosts(SecretFinder.Sender node) {
        Stream.concat(
                        Shapes.all(HttpFields.class, node).flatMap(sent -> sent.secrets().stream()),
                        node.secrets().stream().flatMap(in -> in.ofTheTeam().stream()))
                .filter(name -> Named.find(usable.secrets(), name)
                        .filter(secret -> secret.hosts().isEmpty())
                        .isPresent())
                .findFirst()
                .ifPresent(name -> findings.mistakes()
                        .add(
                                Json.pointer(findings.placeOf(node), "url"),
                                "The secret %s may go to any host, and here a binding chooses the host. Write the host into the url, or have an admin give the secret its hosts."
                                        .formatted(name)));
    }

    private void checkSkills(UsesSkills tool, Flow flow) {
        tool.skills().stream()
                .flatMap(name -> UsesSkills.flowsTakingIn(name, snapshot))
                .filter(other -> !other.flow().name().equals(flow.name()) && !editsFlow.test(other.flowId()))
                .findFirst()
                .ifPresent(other -> refuse(
                        tool,
                        "Only an editor of the flow %s may have an agent save skills under these names, as that flow's agents would follow them."
                                .formatted(other.flow().name())));
    }

    private void checkSecret(Object part, String name) {
        if (name.isEmpty() || usable.secretsFor(author).contains(name)) return;
        // Only a warning, so that a bundle can be applied to a new installation before its secrets are set.
        if (author.isAdmin()) warn(part, "The secret %s has not been set yet.".formatted(name));
        else refuse(part, "No admin has shared a secret called %s with you.".formatted(name));
    }

    private void checkAccount(Trigger trigger, FlowContext context) {
        RunAs runAs = trigger.serviceAccount();
        // A name that is left out is read as empty, and has been reported as missing already.
        if (runAs == null
                || findings.problems().list().stream()
                        .anyMatch(problem -> problem.isAtOrUnder(findings.placeOf(trigger) + "/runAs"))) return;
        User account = Named.find(usable.accounts(), runAs.name())
                .filter(found -> author.isAmong(found.sharedWith()))
                .orElse(null);
        if (account == null) {
            if (!author.isAdmin())
                refuse(
                        runAs,
                        "No admin has shared a service account called %s with you."
                                .formatted(Json.quoted(runAs.name())));
            else
                findings.problems()
                        .add(new Problem(
                                findings.placeOf(runAs),
                                "There is no service account %s. %s"
                                        .formatted(
                                                Json.quoted(runAs.name()), Texts.choices(usable.accountsFor(author))),
                                Problem.Code.MISSING));
            return;
        }
        Stream.of(
                        RunAs.trouble(account, trigger, context.action(), schema).stream(),
                        RunAs.gaps(account, trigger, context),
                        ownAccountsIn(context))
                .flatMap(some -> some)
                .reduce((first, next) -> first + " " + next)
                .ifPresent(why -> warn(runAs, trigger.title() + ": " + why));
    }

    /** Neither a service account nor a guest can connect an account of their own. */
    private Stream<String> ownAccountsIn(FlowContext context) {
        return CallGraph.from(context).stream()
                .filter(reached -> reached.flow().name().equals(context.flow().name()))
                .flatMap(reached -> Node.enabledParts(reached.action().nodes()))
                .map(Shapes::parts)
                .filter(settings -> settings.contains(new AccountRef(Accounts.CALLER)))
                .flatMap(List::stream)
                .flatMap(setting -> setting instanceof ConnectionRef named && usable.hasAccounts(author, named.name())
                        ? Stream.of(named.name())
                        : Stream.empty())
                .distinct()
                .map(name -> "It will fail at %s, where its runs have no account of their own. Choose the team's there."
                        .formatted(name));
    }

    private void warn(Object part, String message) {
        findings.warnings().add(findings.placeOf(part), message);
    }

    private void refuse(Object part, String message) {
        findings.problems().add(findings.placeOf(part), message);
        refusals.add(new Problem(findings.placeOf(part), message));
    }
}
