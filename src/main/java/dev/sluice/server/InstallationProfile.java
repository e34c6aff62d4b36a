package dev.sluice.server;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.value.Failure;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What tells this installation from others, and what a test one has turned off.
 *
 * @param automations whether schedules, data changes, polls, mailboxes, failure triggers and channels start runs
 */
public record InstallationProfile(@Nullable String name, Colour colour, boolean automations, boolean outgoingMail) {
    public static final InstallationProfile USUAL = new InstallationProfile(null, Colour.GREY, true, true);

    private static final int MAX_NAME = 40;

    /** A fixed choice, so that the name can be read on each. */
    public enum Colour {
        GREY,
        BLUE,
        GREEN,
        YELLOW,
        ORANGE,
        RED,
        PURPLE;

        public static Optional<Colour> named(@Nullable String name) {
            return Stream.of(values())
                    .filter(colour -> colour.toString().equals(name))
                    .findFirst();
        }

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** What is null stays as it is, and an empty name removes the name. */
    public record Edit(
            @Nullable String name,
            @Nullable Colour colour,
            @Nullable Boolean automations,
            @Nullable Boolean outgoingMail) {
        public Edit {
            if (name != null && (name.length() > MAX_NAME || name.codePoints().anyMatch(Character::isISOControl)))
                throw Failure.validation(
                        "An installation's name can have at most %d characters, on one line.".formatted(MAX_NAME));
        }

        /** What the operator has fixed in the server's environment. */
        static Edit from(Function<String, Optional<String>> setting) {
            Function<String, @Nullable Boolean> off = name -> {
                String given = setting.apply(name).orElse(null);
                Settings.require(
                        given == null || given.equals("off"), "SLUICE_%s must be off, or be left out.".formatted(name));
                return given == null ? null : false;
            };
            return new Edit(
                    setting.apply("INSTALLATION_NAME").orElse(null),
                    setting.apply("INSTALLATION_COLOUR")
                            .map(name -> Colour.named(name)
                                    .orElseThrow(
                                            () -> Failure.configuration("SLUICE_INSTALLATION_COLOUR must be one of %s."
                                                    .formatted(List.of(Colour.values())))))
                            .orElse(null),
                    off.apply("AUTOMATIONS"),
                    off.apply("OUTGOING_MAIL"));
        }
    }

    public InstallationProfile after(Edit edit) {
        String given = edit.name();
        return new InstallationProfile(
                given == null ? name : given.isBlank() ? null : given.strip(),
                requireNonNullElse(edit.colour(), colour),
                requireNonNullElse(edit.automations(), automations),
                requireNonNullElse(edit.outgoingMail(), outgoingMail));
    }
}
