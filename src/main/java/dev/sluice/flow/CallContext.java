package dev.sluice.flow;

import dev.sluice.data.DataReader;
import dev.sluice.data.FileContent;
import dev.sluice.flow.effect.Effect;
import dev.sluice.model.TextListener;
import dev.sluice.script.Code;
import dev.sluice.script.Values;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** What the lambda of a {@link Frame#call} may use. */
public interface CallContext {
    /** A replay doesn't return from this. It compares the request, and gives the whole call its recorded result. */
    <A> A perform(Effect<A> effect) throws InterruptedException;

    JsonNode runScript(Code code, Values values, Duration limit) throws InterruptedException;

    /** For code that the flow's author has not written, which therefore can't sign with the flow's secrets. */
    JsonNode runModelsScript(Code code, Values values, Duration limit) throws InterruptedException;

    /** Works out values from the names as they are now. They don't go into the journal, and the work must change nothing. */
    <T> T resolve(Function<Scope, T> work);

    /** These names' values as they are now, which don't go into the journal. */
    Values snapshot(Set<String> names);

    /** For files' content, which is too large to pass through a step. */
    DataReader reads();

    /** Stores a new file's bytes, for a later step to put into a data source. */
    UUID stage(FileContent file);

    /** Reaches those who are watching the run. */
    TextListener liveText();
}
