package dev.sluice.flow.setting;

import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.script.Code;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Inline;

/** The body of a JavaScript function. It has no bindings, as it sees the names in scope itself. */
@Inline
public record Script(String text) implements Checked {
    @Override
    public void check(Check check) {
        check.catching(this, () -> check.checkReads(this, Code.of(text)));
        check.catching(
                this,
                () -> Code.of(text).needed().stream()
                        .filter(name -> !check.context().names().contains(name))
                        .findFirst()
                        // Only a warning, as code can test for a name or catch its absence.
                        .ifPresent(name -> check.warning(
                                this,
                                "Nothing is called %s here. %s"
                                        .formatted(
                                                name,
                                                Texts.choices(check.context().names())))));
    }
}
