package dev.sluice.ui.kit;

import static dev.sluice.ui.kit.Components.caption;
import static java.util.Objects.requireNonNull;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.Shareable;
import dev.sluice.access.Users;
import dev.sluice.catalog.Sharing;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Who owns, edits and views a flow or a class. */
@SpringComponent
public record ShareDialog(CurrentUser currentUser, Users users) {
    /** @param editing what an editor may do */
    public void open(
            String name, Supplier<Optional<? extends Shareable>> stored, String editing, Consumer<Sharing> save) {
        Modal.edit(() -> stored.get().map(thing -> Sharing.of(thing, users)), was -> editor(name, was, editing, save));
    }

    private Modal editor(String name, Sharing was, String editing, Consumer<Sharing> save) {
        List<String> ownerNames = requireNonNull(was.owners());
        TextField owners = Components.textField(
                "Owners",
                String.join(", ", ownerNames),
                "Users. They edit it, choose its owners, and are told when it needs attention.");
        TextField editors = Components.textField(
                "Editors",
                String.join(", ", requireNonNull(was.editors())),
                "Roles, not users' names. They may " + editing);
        TextField viewers = Components.textField(
                "Viewers",
                String.join(", ", requireNonNull(was.viewers())),
                "Roles that may open it, and change nothing.");
        owners.setReadOnly(!ownerNames.contains(currentUser.get().name())
                && !currentUser.get().isAdmin());
        return new Modal(
                        "Share " + name,
                        editors,
                        viewers,
                        owners,
                        caption("This holds at once. Admins may always edit."))
                .withAction(
                        "Save",
                        () -> save.accept(new Sharing(
                                Texts.words(owners.getValue()),
                                Texts.words(editors.getValue()),
                                Texts.words(viewers.getValue()))));
    }

    public static Div scopes(Sharing.Scope chosen, Consumer<Sharing.Scope> choose) {
        return Components.segments(
                "Whose",
                List.of(Sharing.Scope.values()),
                chosen,
                scope -> switch (scope) {
                    case MINE -> "Mine";
                    case SHARED -> "Shared with me";
                    case ALL -> "Everyone's";
                },
                choose);
    }

    public static Sharing.Scope scopeIn(BeforeEnterEvent event) {
        String word = Components.queryParameter(event, "scope");
        return word.isEmpty() ? Sharing.Scope.ALL : Sharing.Scope.of(word);
    }
}
