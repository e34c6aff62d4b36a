package dev.sluice.flow.setting;

/** A node or tool whose actions are those of one flow. */
public interface OnFlow {
    FlowRef flow();
}
