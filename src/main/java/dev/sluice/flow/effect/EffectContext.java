package dev.sluice.flow.effect;

import dev.sluice.value.PluginApi;
import java.util.UUID;

/** What an {@link Effect} may use while it is performed. */
@PluginApi
public interface EffectContext extends WebClient {
    /** The id of the run. */
    UUID runId();

    /** A key for a service that drops repeated requests. It stays the same when this step is made again after a crash. */
    String idempotencyKey();
}
