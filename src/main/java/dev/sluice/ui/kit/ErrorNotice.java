package dev.sluice.ui.kit;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Anchor;
import com.vaadin.flow.component.html.Div;
import dev.sluice.access.User;
import dev.sluice.flow.ErrorCause;
import dev.sluice.flow.ErrorText;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import java.util.Optional;
import java.util.function.Function;

/** Why a run failed, in the screens' words, with the ways to mend it that are open to the reader. */
public final class ErrorNotice extends Div {
    private static final int MAX_MESSAGE = 600;

    /** @param toNode given a label, makes what leads to the node that failed, if the reader may go there */
    public ErrorNotice(Failure.Info error, User reader, Function<String, Optional<? extends Component>> toNode) {
        setClassName("error-notice");
        Optional<ErrorCause> cause = ErrorCause.of(error);
        Div ways = div("row wrap");
        cause.flatMap(known -> settingsLink(known, reader)).ifPresent(ways::add);
        // No change to the node mends a monthly budget.
        if (cause.filter(ErrorCause.MONTHLY_BUDGET::equals).isEmpty())
            toNode.apply(
                            cause.filter(ErrorCause.AGENT_LIMIT::equals).isPresent()
                                    ? "Change its limits"
                                    : "Open the node")
                    .ifPresent(ways::add);
        else if (!reader.isAdmin()) ways.add(caption("An admin can raise it, and has been told."));
        add(Components.notice("danger", "circle-x", ErrorText.plain(Texts.shorten(error.message(), MAX_MESSAGE))));
        if (ways.getComponentCount() > 0) add(ways);
    }

    /** The page of Settings where that is mended, if there is one and the reader has it. */
    public static Optional<Anchor> settingsLink(ErrorCause cause, User reader) {
        if (!reader.isAdmin() && cause != ErrorCause.OWN_SECRET) return Optional.empty();
        return switch (cause) {
            case MONTHLY_BUDGET -> link("Raise the budget", "allowances");
            case MODEL_NOT_ALLOWED -> link("Open the allowances", "allowances");
            case OWN_SECRET -> link("Add your secret", "account");
            case SECRET -> link("Open the secrets", "secrets");
            case MODEL -> link("Open the models", "models");
            case CONNECTION -> link("Open the connections", "connections");
            case ACCOUNT -> link("Open the users", "users");
            case PLUGIN -> link("Open the plug-ins", "plugins");
            case AGENT_LIMIT -> Optional.empty();
        };
    }

    private static Optional<Anchor> link(String label, String tab) {
        return Optional.of(new ScreenLink(label, "settings?tab=" + tab));
    }
}
