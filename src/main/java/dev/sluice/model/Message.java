package dev.sluice.model;

/** One message of a conversation, in no provider's form. */
public sealed interface Message permits Message.FromUser, Message.Result, Reply {
    record FromUser(String text) implements Message {}

    /** What a tool call gave, as the model reads it. */
    record Result(ToolCall call, String text, boolean failed) implements Message {}
}
