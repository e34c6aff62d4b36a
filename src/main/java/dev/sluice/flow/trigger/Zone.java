package dev.sluice.flow.trigger;

import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Inline;
import java.time.ZoneId;

/** A time zone, by a name such as Europe/Oslo. */
@Inline
public record Zone(String name) implements Checked {
    ZoneId id() {
        return Texts.zone(name);
    }

    @Override
    public void check(Check check) {
        check.catching(this, this::id);
    }
}
