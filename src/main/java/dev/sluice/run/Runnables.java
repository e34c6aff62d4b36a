package dev.sluice.run;

import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.data.DataGate;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Action;
import dev.sluice.flow.Context;
import dev.sluice.flow.Library;
import dev.sluice.flow.local.Arguments;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import org.springframework.stereotype.Service;

/** What a caller may run, and with which params. */
@Service
public class Runnables {
    private final Catalog catalog;
    private final Drafts drafts;
    private final DataGate data;

    Runnables(Catalog catalog, Drafts drafts, DataGate data) {
        this.catalog = catalog;
        this.drafts = drafts;
        this.data = data;
    }

    /** The published action, if this caller may run it. */
    public Context published(User caller, String flow, String action) {
        Library library = catalog.library();
        Library.Version version = library.flows().get(flow);
        if (version == null)
            throw new Failure(
                    Failure.NOT_FOUND,
                    "The flow %s has not been published."
                            .formatted(drafts.get(caller, flow).name()));
        Context context = callable(library, version, action);
        context.action().requireMayBeCalledBy(caller);
        return context;
    }

    public Context draft(User caller, String flow, String action) {
        return callable(catalog.library(), drafts.toRun(caller, flow), action);
    }

    private static Context callable(Library library, Library.Version version, String name) {
        Action action = Named.find(version.flow().actions(), name).orElseThrow(() -> Failure.notFound("action", name));
        action.requireNotPrivate();
        return Context.of(library, version, action);
    }

    /** Reads what the caller gives to that action. */
    public Arguments arguments(User caller, Context context) {
        Schema schema = context.library().schema();
        return Arguments.fromOutside(context.action(), schema, caller, data.insideFlow(caller, schema));
    }
}
