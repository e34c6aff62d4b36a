package dev.sluice.connect;

import dev.sluice.value.shape.Inline;

/** A password or a key that is given with its settings. It is stored apart from them, sealed, and never shown again. */
@Inline
public record SecretText(String value) {
    @Override
    public String toString() {
        return "[secret]";
    }
}
