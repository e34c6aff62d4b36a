package dev.sluice.effect;

import dev.sluice.flow.effect.Effect;
import dev.sluice.flow.effect.EffectContext;
import java.io.IOException;

/** An effect that needs more of the server than a plug-in is given. */
public interface BuiltInEffect<A> extends Effect<A> {
    A perform(ServerContext server) throws IOException, InterruptedException;

    @Override
    default A perform(EffectContext context) throws IOException, InterruptedException {
        return perform((ServerContext) context);
    }
}
