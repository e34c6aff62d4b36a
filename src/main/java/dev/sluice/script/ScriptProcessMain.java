package dev.sluice.script;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Engine;
import org.graalvm.polyglot.HostAccess;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;
import org.graalvm.polyglot.proxy.ProxyExecutable;

/**
 * The program of a child JVM, which runs one job at a time. On a stock JDK GraalJS can't bound memory or cancel a huge
 * BigInt power, but a process has a fixed heap and can be killed.
 */
public final class ScriptProcessMain {

    /** The place of its code among a job's texts. */
    private static final int BODY = 1;

    private final ScriptProtocol protocol;
    private final Source runtime;
    private final Source urls;
    private long contexts;
    private final Engine engine = Engine.newBuilder("js")
            .option("engine.WarnInterpreterOnly", "false")
            .out(OutputStream.nullOutputStream())
            .err(OutputStream.nullOutputStream())
            .build();

    private ScriptProcessMain(ScriptProtocol protocol) throws IOException {
        this.protocol = protocol;
        urls = Source.newBuilder("js", requireNonNull(ScriptProcessMain.class.getResource("url.js")))
                .build();
        runtime = Source.newBuilder("js", requireNonNull(ScriptProcessMain.class.getResource("worker.js")))
                .build();
    }

    public static void main(String[] arguments) throws IOException {
        // Its input closes when the server dies, which must end even an endless loop.
        Thread.ofPlatform().daemon().start(() -> {
            try {
                System.in.transferTo(OutputStream.nullOutputStream());
            } catch (IOException _) {
                // a broken pipe means the same
            }
            Runtime.getRuntime().halt(0);
        });
        try (var protocol = new ScriptProtocol(SocketChannel.open(UnixDomainSocketAddress.of(arguments[0])))) {
            new ScriptProcessMain(protocol).serve();
        } catch (EOFException _) {
            // the server has no more use for us
        }
    }

    private void serve() throws IOException {
        try (Context shared = newContext()) {
            Value frozen = start(shared, true, true);
            // The first job loads much of the engine, and would look to the pool like a slow one.
            frozen.execute(
                    "text",
                    "return text.split('').map(letter => Number(letter) + 1)",
                    "[[\"12\"],[]]",
                    "{\"closedObjects\":[]}");
            protocol.send(ScriptProtocol.Kind.READY);
            while (true) {
                ScriptProtocol.Message job = protocol.receive();
                if (job.kind() == ScriptProtocol.Kind.BINDING) {
                    answer(frozen, job.texts());
                    continue;
                }
                try (Context own = newContext()) {
                    answer(start(own, false, job.texts().get(BODY).contains("URL")), unlikeEarlier(job.texts()));
                }
            }
        }
    }

    private Context newContext() {
        return Context.newBuilder("js")
                .engine(engine)
                .allowHostAccess(HostAccess.NONE)
                .allowExperimentalOptions(true)
                .option("js.ecmascript-version", "staging")
                .option("js.operator-overloading", "true")
                .option("js.text-encoding", "true")
                .option("js.timezone", "UTC")
                .option("js.locale", "en-US")
                // RegExp.$1 would show one caller's text to the next.
                .option("js.regexp-static-result", "false")
                .options(Stream.of(
                                "load", "print", "console", "graal-builtin", "polyglot-builtin", "java-package-globals")
                        .collect(Collectors.toMap(name -> "js." + name, _ -> "false")))
                .build();
    }

    /** @param withUrls GraalJS has no URL of its own, and loading one takes longer than most code does */
    private Value start(Context context, boolean freeze, boolean withUrls) {
        if (withUrls) context.eval(urls);
        return context.eval(runtime)
                .execute(
                        (ProxyExecutable) this::fetchItems,
                        (ProxyExecutable) DecimalArithmetic::calculate,
                        (ProxyExecutable) this::call,
                        freeze);
    }

    /** The engine reuses code that it has seen, whose operators would then call the decimal functions of a context that has been closed. */
    private List<String> unlikeEarlier(List<String> job) {
        List<String> own = new ArrayList<>(job);
        own.set(BODY, "%s\n// %d".formatted(job.get(BODY), ++contexts));
        return job.get(BODY).contains("$decimal") ? own : job;
    }

    private void answer(Value run, List<String> job) throws IOException {
        try {
            String json = run.execute(job.toArray()).asString();
            if (json.length() > ScriptProtocol.MAX_BYTES / 2)
                protocol.send(ScriptProtocol.Kind.ERROR, "Its result is longer than 16 million characters.");
            else protocol.send(ScriptProtocol.Kind.VALUE, json);
        } catch (PolyglotException e) {
            String message = requireNonNullElse(e.getMessage(), "It failed.");
            protocol.send(ScriptProtocol.Kind.ERROR, message.substring(0, Math.min(message.length(), 2_000)));
        }
    }

    private Object fetchItems(Value... which) {
        return ask(
                ScriptProtocol.Kind.WANT,
                Stream.of(which).map(number -> String.valueOf(number.asInt())).toList());
    }

    private String ask(ScriptProtocol.Kind kind, List<String> texts) {
        try {
            protocol.send(kind, texts.toArray(String[]::new));
            return protocol.receive().texts().getFirst();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String sign(List<String> request) {
        // It is Base64.
        if (request.getLast().length() > Math.ceilDiv(Digests.MAX_SIGNED_MB << 20, 3) * 4)
            return "!At most %d MB can be signed".formatted(Digests.MAX_SIGNED_MB);
        return ask(ScriptProtocol.Kind.SIGN, request);
    }

    private Object call(Value... arguments) {
        List<String> texts = Stream.of(arguments).skip(1).map(Value::asString).toList();
        String name = arguments[0].asString();
        return name.equals("hmac") ? sign(texts) : HostFunctions.call(name, texts);
    }
}
