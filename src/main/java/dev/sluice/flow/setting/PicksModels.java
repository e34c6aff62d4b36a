package dev.sluice.flow.setting;

import java.util.List;

/** A tool that may use any model with one of these tags. */
public interface PicksModels {
    List<String> modelTags();
}
