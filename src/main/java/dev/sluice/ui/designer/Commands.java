package dev.sluice.ui.designer;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.server.VaadinSession;
import dev.sluice.flow.Node;
import dev.sluice.flow.Tool;
import dev.sluice.flow.edit.CopiedNode;
import dev.sluice.flow.local.DataSource;
import dev.sluice.flow.local.Param;
import dev.sluice.flow.local.Variable;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.value.Failure;
import java.util.Optional;
import java.util.stream.Stream;

/** Carries out commands. They go by the server's selection, so a key that is held down never acts on a stale place. */
record Commands(DraftEditor editor) {

    /** @param pasted what the system's clipboard has, if a paste came with that */
    void run(Command command, String pasted) {
        if (!editor.isEditable() && command != Command.COPY) return;
        var edits = new Edits(editor);
        var slots = new DropSlots(editor.checked());
        Optional<Node> node = editor.partAt(editor.selected(), Node.class);
        switch (command) {
            case UNDO -> editor.undo();
            case REDO -> editor.redo();
            case INSERT -> editor.action().ifPresent(_ -> edits.pick(edits.nextSlot()));
            case COPY -> node.ifPresent(this::copy);
            case CUT ->
                node.ifPresent(one -> {
                    copy(one);
                    edits.remove(editor.selected());
                });
            case PASTE ->
                editor.action()
                        .ifPresent(_ -> edits.paste(CopiedNode.parse(pasted)
                                .or(() -> Optional.ofNullable(
                                        VaadinSession.getCurrent().getAttribute(CopiedNode.class)))
                                .orElseThrow(() -> Failure.validation(
                                        "There is no node to paste. Select one and copy it first."))));
            case DUPLICATE -> node.ifPresent(one -> edits.paste(CopiedNode.of(editor.checked(), one)));
            case UP, DOWN ->
                node.flatMap(one -> slots.upOrDown(one, command == Command.UP))
                        .ifPresent(slot -> edits.move(editor.selected(), slot));
            case LEFT, RIGHT ->
                node.flatMap(one -> slots.leftOrRight(one, command == Command.LEFT))
                        .ifPresent(slot -> edits.move(editor.selected(), slot));
            // The first and last cards stand for the action itself, which no key deletes.
            case REMOVE -> {
                if (Stream.of(Node.class, Tool.class, Trigger.class, Param.class, Variable.class, DataSource.class)
                        .anyMatch(type -> editor.partAt(editor.selected(), type).isPresent()))
                    edits.remove(editor.selected());
            }
        }
    }

    /** The session has it too, as a browser offers no clipboard without HTTPS. */
    private void copy(Node node) {
        CopiedNode clip = CopiedNode.of(editor.checked(), node);
        VaadinSession.getCurrent().setAttribute(CopiedNode.class, clip);
        UI.getCurrent().getPage().executeJs("navigator.clipboard?.writeText($0).catch(() => {})", clip.toString());
    }
}
