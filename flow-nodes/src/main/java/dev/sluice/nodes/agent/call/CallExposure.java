package dev.sluice.nodes.agent.call;

import dev.sluice.flow.Frame;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.provenance.CallReading;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.provenance.Reading;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Turns how one call ended into what the agent has read by it. */
record CallExposure(Exposure exposure, Frame frame, boolean hasRun, List<String> approved) {
    /** For a call that was refused before its tool saw it, in words that have that label. */
    static CallExposure refused(Frame frame, Label reason) {
        return new CallExposure(Exposure.giving(reason), frame, false, List.of());
    }

    /** @param hasReadOutside whether the model had, when it wrote the call */
    CallReading reading(JsonNode output, boolean hasFailed, boolean hasReadOutside) {
        if (frame.format() == RunFormat.V1) return CallReading.NOTHING;
        if (!hasRun) return new CallReading(Reading.of(exposure.result()), false, false, List.of());
        boolean mayStore = exposure.access().compareTo(Exposure.Access.WRITES) >= 0;
        return new CallReading(
                hasFailed ? ofError() : ofResult(output),
                !hasFailed && exposure.access() == Exposure.Access.BROWSES,
                hasReadOutside && mayStore,
                approved);
    }

    /** An error may quote anything that the tool met, so not even a trusted tool's vouches. */
    private Reading ofError() {
        return Reading.of(exposure.result().isVouched() ? exposure.result().and(Label.OUTSIDE) : exposure.result());
    }

    private Reading ofResult(JsonNode output) {
        return exposure.reading() == null
                ? Reading.of(exposure.result(), output)
                : exposure.reading().apply(frame, output);
    }
}
