package dev.sluice.server;

import dev.sluice.value.Failure;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Where others reach this installation. */
@Component
public record PublicAddress(Settings settings, Environment environment) {
    /** How an address begins if only this machine can reach it. */
    public static final String LOCAL = "http://127.0.0.1:";

    /**
     * Without SLUICE_PUBLIC_URL, only a server that nobody else can reach knows its address.
     *
     * @param path with its first slash
     */
    public String of(String path) {
        if (settings.publicUrl() != null) return settings.publicUrl() + path;
        if (!settings.isOnlyLocal())
            throw Failure.configuration(
                    "Sluice doesn't know the address at which others reach it. Set SLUICE_PUBLIC_URL.");
        return LOCAL + environment.getProperty("local.server.port") + path;
    }
}
