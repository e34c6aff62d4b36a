package dev.sluice.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/** Messages between the server and a script process. Each has a kind and a list of length-prefixed texts. */
final class ScriptProtocol implements AutoCloseable {
    static final int MAX_BYTES = 32 << 20;

    enum Kind {
        READY,
        BINDING,
        CODE,
        WANT,
        ITEMS,
        VALUE,
        ERROR
    }

    record Message(Kind kind, List<String> texts) {}

    private final SocketChannel channel;
    private final DataInputStream in;
    private final DataOutputStream out;

    ScriptProtocol(SocketChannel channel) {
        this.channel = channel;
        in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel)));
        out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel)));
    }

    void send(Kind word, String... texts) throws IOException {
        out.writeUTF(word.name());
        out.writeByte(texts.length);
        for (String text : texts) {
            byte[] bytes = text.getBytes(UTF_8);
            out.writeInt(bytes.length);
            out.write(bytes);
        }
        out.flush();
    }

    Message receive() throws IOException {
        Kind word = Kind.valueOf(in.readUTF());
        List<String> texts = new ArrayList<>();
        for (int left = in.readByte(); left > 0; left--) {
            byte[] bytes = new byte[in.readInt()];
            in.readFully(bytes);
            texts.add(new String(bytes, UTF_8));
        }
        return new Message(word, texts);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
