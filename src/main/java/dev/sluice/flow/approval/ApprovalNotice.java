package dev.sluice.flow.approval;

import dev.sluice.data.classes.MessageClass;
import dev.sluice.flow.ChatContext;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.RunFormat;
import dev.sluice.value.Texts;

/** Keeps a yes in the chat if the turn then fails or is stopped. It is for approvals that are no tool call, as those have their steps. */
public final class ApprovalNotice {
    private static final int MAX_SUBJECT = 300;

    private ApprovalNotice() {}

    /** @param subject what was approved, in words that the person in the chat may read */
    public static void defer(Frame frame, String subject) {
        ChatContext chat = frame.origin().chat();
        if (chat == null || chat.conversation() == null || frame.format().isBefore(RunFormat.V3)) return;
        String words = "%s was approved before the turn ended. Anything that was saved or sent by then stays so."
                .formatted(Texts.storable(Texts.shorten(subject, MAX_SUBJECT)));
        frame.step(
                "approvalNotice",
                Event.MessageDeferred.class,
                scope -> chat.defer(MessageClass.notice(words), Event.MessageDeferred.Unless.SUCCEEDED, null, scope));
    }
}
