package dev.sluice.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/** The network between the application and a team's database, which a test can break. */
public final class DatabaseLink implements AutoCloseable {
    private static final Pattern COMMIT = Pattern.compile("COMMIT(?!TED)");

    /** What happens to the next commit. */
    public enum Fault {
        REQUEST_LOST,
        REQUEST_LATE,
        ANSWER_LOST,
        /** The answer arrives, and then nothing does. */
        DOWN_AFTERWARDS,
        NONE
    }

    private record Planned(Fault fault, Runnable meanwhile) {}

    private final ServerSocket listener = Uncheck.get(() -> new ServerSocket(0, 100, InetAddress.getLoopbackAddress()));
    private final Set<Socket> open = ConcurrentHashMap.newKeySet();
    private final AtomicReference<Planned> next = new AtomicReference<>();
    private final String name = Documents.unique("linked");
    private final TeamDatabase database;
    private volatile boolean isDown;

    /** Connects the database anew, through this. */
    public DatabaseLink(TeamDatabase database) {
        this.database = database;
        Thread.startVirtualThread(this::accept);
        reconnect();
    }

    /** With new connections, on which a commit is spelled out. */
    private void reconnect() {
        database.connect(
                        name,
                        "writer",
                        port(),
                        "{writable: true, url: '%s?sslmode=disable'}".formatted(database.url(port())))
                .ok();
    }

    public String name() {
        return name;
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** @param meanwhile is done once the database has answered, or before the request that is lost or late */
    public void atNextCommit(Fault fault, Runnable meanwhile) {
        reconnect();
        next.set(new Planned(fault, meanwhile));
    }

    public void setDown(boolean down) {
        isDown = down;
        open.forEach(IOUtils::closeQuietly);
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                if (isDown) client.close();
                else relay(client, new Socket(InetAddress.getLoopbackAddress(), database.port()));
            }
        } catch (IOException _) {
            // it has been closed
        }
    }

    private void relay(Socket client, Socket server) throws IOException {
        var answered = new AtomicReference<Planned>();
        for (Socket socket : List.of(client, server)) {
            socket.setTcpNoDelay(true);
            open.add(socket);
        }
        copy(client, server, text -> {
            if (isDown) return false;
            Planned planned = COMMIT.matcher(text).find() ? next.getAndSet(null) : null;
            if (planned == null || (planned.fault() != Fault.REQUEST_LOST && planned.fault() != Fault.REQUEST_LATE)) {
                answered.set(planned);
                return true;
            }
            planned.meanwhile().run();
            return planned.fault() == Fault.REQUEST_LATE;
        });
        copy(server, client, _ -> {
            Planned planned = answered.getAndSet(null);
            if (planned == null) return true;
            planned.meanwhile().run();
            if (planned.fault() == Fault.DOWN_AFTERWARDS) isDown = true;
            return planned.fault() != Fault.ANSWER_LOST;
        });
    }

    private static void copy(Socket from, Socket to, Predicate<String> passes) {
        Thread.startVirtualThread(() -> {
            try (from;
                    to) {
                byte[] buffer = new byte[16_384];
                for (int length;
                        (length = from.getInputStream().read(buffer)) > 0
                                && passes.test(new String(buffer, 0, length, ISO_8859_1)); )
                    to.getOutputStream().write(buffer, 0, length);
            } catch (IOException _) {
                // the other side has closed it
            }
        });
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(listener);
        setDown(true);
    }
}
