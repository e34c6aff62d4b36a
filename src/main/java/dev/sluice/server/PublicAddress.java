package dev.sluice.server;

import static java.util.Objects.requireNonNullElseGet;

import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Where others reach this installation: at SLUICE_PUBLIC_URL or, without that, at this server's own port. */
@Component
public final class PublicAddress {
    private final Settings settings;
    private final Environment environment;

    PublicAddress(Settings settings, Environment environment) {
        this.settings = settings;
        this.environment = environment;
    }

    /** @param path with its first slash */
    public String of(String path) {
        return requireNonNullElseGet(
                        settings.publicUrl(),
                        () -> "http://127.0.0.1:"
                                + environment.getProperty("local.server.port", String.valueOf(settings.port())))
                + path;
    }
}
