package dev.sluice.flow.setting;

import dev.sluice.flow.Context;
import java.util.stream.Stream;

/** A node or tool that can call other actions. */
public interface Reaches {
    /** Each of those that exist, at its start. */
    Stream<Context> reached(Context from);
}
