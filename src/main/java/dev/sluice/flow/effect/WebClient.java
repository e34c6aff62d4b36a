package dev.sluice.flow.effect;

import dev.sluice.value.PluginApi;
import java.io.IOException;

/** Sends HTTP requests for an effect or a poll, under the operator's rules for which addresses may be called. */
@PluginApi
public interface WebClient {
    /** A status of 400 or more is thrown as an {@code http} error. */
    WebResponse send(WebRequest request) throws IOException, InterruptedException;
}
