package dev.sluice.nodes.logic;

import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.setting.Prompt;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Kind;
import java.util.Locale;

@Kind(name = "log", icon = "scroll-text", group = "Call and wait", order = 9, help = "Writes a line in the run log.")
record Log(Prompt message, @Default("info") Binding<Level> level) implements NodeType {
    enum Level {
        DEBUG,
        INFO,
        WARN,
        WARNING,
        ERROR;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Override
    public String run(Frame frame) {
        frame.step(
                "log",
                Event.Log.class,
                scope -> new Event.Log(scope.resolve(level).toString(), scope.resolve(message.text())));
        return "";
    }

    @Override
    public String summary() {
        return message.toString();
    }
}
