package dev.sluice.trigger.hook;

import dev.sluice.value.memory.Bytes;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A request's body at each stage. A stage is reached when it is first asked for, so a stranger's request costs no more than it must. */
public final class SentBody {
    private static final int MAX_MB = 16;
    public static final int MAX_MB_WITH_FILES = 64;

    private final HookRequest request;
    private final Hooks.BodyReader reader;
    private final List<String> fileTakers;
    private @Nullable Bytes sent;
    private @Nullable Bytes unpacked;
    private @Nullable HookBody parsed;

    public SentBody(HookRequest request, Hooks.BodyReader reader, List<String> fileTakers) {
        this.request = request;
        this.reader = reader;
        this.fileTakers = fileTakers;
    }

    Bytes asSent() throws IOException {
        if (sent == null) sent = reader.read(mostMb());
        return sent;
    }

    Bytes unpacked() throws IOException {
        if (unpacked == null) unpacked = ContentEncoding.unpack(asSent(), request.header("content-encoding"), mostMb());
        return unpacked;
    }

    public HookBody parsed() throws IOException {
        if (parsed == null) parsed = HookBody.of(request, unpacked(), fileTakers);
        return parsed;
    }

    private int mostMb() {
        return fileTakers.isEmpty() ? MAX_MB : MAX_MB_WITH_FILES;
    }
}
