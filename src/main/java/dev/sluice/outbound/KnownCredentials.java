package dev.sluice.outbound;

import java.net.URI;
import java.util.List;

/** The credentials that are kept apart from the team's secrets. */
public interface KnownCredentials {
    /** Those that may have been sent to this address, so that they can be scrubbed from its answers. */
    List<String> knownAt(URI address);
}
