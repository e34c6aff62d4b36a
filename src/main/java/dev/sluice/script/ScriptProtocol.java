package dev.sluice.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Spool;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.input.BoundedInputStream;

/** Messages between the server and a script process. Each has a kind and a list of length-prefixed texts. */
final class ScriptProtocol implements AutoCloseable {
    static final int MAX_BYTES = 32 << 20;

    enum Kind {
        READY,
        BINDING,
        CODE,
        WANT,
        SIGN,
        /** The server's answer to the two above. */
        REPLY,
        VALUE,
        ERROR
    }

    record Message(Kind kind, List<Bytes> parts) {
        List<String> texts() {
            return parts.stream().map(part -> part.text(UTF_8)).toList();
        }
    }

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
            // The channel would copy all of it to memory outside the heap.
            org.apache.commons.io.IOUtils.writeChunked(bytes, out);
        }
        out.flush();
    }

    Message receive() throws IOException {
        Kind word = Kind.valueOf(in.readUTF());
        List<Bytes> parts = new ArrayList<>();
        for (int left = in.readByte(); left > 0; left--) {
            int length = in.readInt();
            InputStream part = BoundedInputStream.builder()
                    .setInputStream(in)
                    .setMaxCount(length)
                    .get();
            // So the process is free again before the server waits for the memory that a large result needs.
            parts.add(word == Kind.VALUE ? Spool.of(part) : Bytes.of(in.readNBytes(length)));
            if (parts.getLast().size() < length) throw new java.io.EOFException();
        }
        return new Message(word, parts);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
