package dev.sluice.nodes.logic;

import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.value.Failure;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import org.jspecify.annotations.Nullable;

@Kind(name = "throw", icon = "octagon-x", group = "Logic", order = 9, help = "Fails with an error of your own.")
record Throw(
        @Help("What a catch sees as $error.code.") @Default("error")
        Binding<String> code,

        @Nullable Binding<String> message,

        @Help("With a status, an HTTP trigger answers with it and the message. Without, it answers a bare 500.")
        @Range(min = 400, max = 599)
        @Nullable
        Binding<Integer> status)
        implements NodeType {
    @Override
    public String run(Frame frame) {
        throw new Failure(frame.step("error", Failure.Info.class, scope -> {
            String word = scope.resolve(code);
            return new Failure.Info(
                    word, message == null ? word : scope.resolve(message), null, null, scope.resolveIfSet(status));
        }));
    }

    @Override
    public String summary() {
        return code.toString();
    }
}
