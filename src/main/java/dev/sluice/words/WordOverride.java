package dev.sluice.words;

import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.Help;
import org.jspecify.annotations.Nullable;

/** A builder's text in place of one of the words. */
public record WordOverride(
        @Help("Which word it replaces.") String key,

        @Help("A tag such as de, sv or pt-BR. Left out, the text is for every language.") @Nullable
        String language,

        @Help("It can use the placeholders of the English text, such as {name}.") @EditedAs(EditedAs.Control.TEXT_AREA)
        String text) {
    /** Its language as {@link Languages} spells it, or the empty string for every language. */
    public String tag() {
        return language == null ? "" : Languages.normalised(language);
    }
}
