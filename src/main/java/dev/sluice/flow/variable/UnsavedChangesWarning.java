package dev.sluice.flow.variable;

import static java.util.stream.Collectors.joining;

import dev.sluice.data.classes.MessageClass;
import dev.sluice.flow.ChatContext;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Tells the run's readers, and the person in its chat, that an agent's changes were not saved. The agent may have said that they were. */
public final class UnsavedChangesWarning {
    private UnsavedChangesWarning() {}

    /** Whether an agent under that path has ended and left it to a later node. */
    public static boolean isLeftToNode(TrackedObject tracked, String path) {
        return tracked.authors()
                .anyMatch(author -> author.status() == ChangeAuthor.Status.LEFT_TO_NODE
                        && (path.isEmpty() || author.tool().startsWith(path + "/")));
    }

    /** @param lost picks them among the data source's pending objects */
    public static void report(Frame frame, String dataSource, Predicate<TrackedObject> lost) {
        String title = Named.find(frame.context().locals().all(Locals::dataSources), dataSource)
                .orElseThrow()
                .title();
        String message = frame.step("count", String.class, scope -> {
            DataSourceAccess source = scope.source(dataSource);
            return describe(title, source.unsaved().filter(lost).toList());
        });
        if (message.isEmpty()) return;
        frame.log("warning", new Event.Warning(message, true));
        ChatContext chat = frame.origin().chat();
        if (chat != null)
            frame.step("notice", Event.MessageAdded.class, scope -> chat.add(MessageClass.notice(message), scope));
    }

    private static String describe(String title, List<TrackedObject> objects) {
        if (objects.isEmpty()) return "";
        long created = objects.stream().filter(TrackedObject::unsaved).count();
        long changed = objects.size() - created;
        String what = Stream.of(
                        created == 0 ? "" : Texts.count(created, "new object"),
                        changed == 0 ? "" : Texts.count(changed, "changed object"))
                .filter(part -> !part.isEmpty())
                .collect(joining(" and "));
        return "Unsaved changes: %s in %s %s not saved.".formatted(what, title, objects.size() == 1 ? "was" : "were");
    }
}
