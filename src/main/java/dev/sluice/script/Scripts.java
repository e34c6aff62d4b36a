package dev.sluice.script;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.CountedBuffer;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Sizes;
import dev.sluice.value.shape.Binding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Resolves bindings and runs code. */
@Service
public class Scripts implements AutoCloseable {
    private static final Duration BINDING_TIME = Duration.ofSeconds(5);
    private static final int MAX_TEXT_LENGTH = 16_000_000;

    private static final Pattern NONDETERMINISTIC = Pattern.compile("\\b(Date|Intl|Now|random|uuid|hmac)\\b");

    /** Wraps the running of code whose result can differ each time, as it uses the clock, random numbers or a secret, so that it can be recorded. */
    @FunctionalInterface
    public interface NondeterminismListener {
        /** @param job the code and its values */
        JsonNode see(String job, Supplier<JsonNode> code);
    }

    /** Gives {@code $hmac} a secret's value, or throws. */
    @FunctionalInterface
    public interface SigningKeys {
        byte[] of(String secret);
    }

    private final ScriptProcessPool pool;
    private final SigningKeys keys;
    private final NondeterminismListener listener;
    private final boolean exact;

    public Scripts() {
        this(
                new ScriptProcessPool(),
                (_, code) -> code.get(),
                _ -> {
                    throw Failure.permission("$hmac works only in a run's nodes.");
                },
                true);
    }

    private Scripts(ScriptProcessPool pool, NondeterminismListener listener, SigningKeys keys, boolean exact) {
        this.keys = keys;
        this.exact = exact;
        this.pool = pool;
        this.listener = listener;
    }

    /** A copy for a step of a run, which shares this one's processes. */
    public Scripts forStep(NondeterminismListener by, SigningKeys signing) {
        return new Scripts(pool, by, signing, exact);
    }

    /**
     * A copy that calculates as 0.1.0 did, for its recordings: a decimal's operators work on its text or a Number, and a Number loses extra
     * digits.
     */
    public Scripts inexact() {
        return new Scripts(pool, listener, keys, false);
    }

    public Scripts withoutSigning() {
        return new Scripts(
                pool,
                listener,
                _ -> {
                    throw Failure.permission("An agent's code can't sign with a secret.");
                },
                exact);
    }

    private JsonNode work(Code code, Values values, boolean ownBuiltIns, Duration limit) {
        Env.requireSet(code.envNames(), values);
        Supplier<JsonNode> run = () -> pool.run(ScriptJob.of(code, values, ownBuiltIns, exact, keys), limit);
        return NONDETERMINISTIC.matcher(code.body()).find()
                ? listener.see(
                        code.body()
                                + ScriptJob.of(code, values, ownBuiltIns, exact, keys)
                                        .arguments(),
                        run)
                : run.get();
    }

    /** The value with every binding in it replaced by what it yields, which is data and is not looked at again. */
    public JsonNode resolve(JsonNode template, Values values) {
        return Json.map(template, key -> key, text -> {
            if (!Binding.isBound(text)) return text;
            Template parsed = Template.of(text.stringValue());
            if (parsed.isOneBinding()) return evaluate(parsed.expressions().getFirst(), values);
            return Json.of(joined(parsed, values));
        });
    }

    /** Like {@link #splice} with nothing escaped, and without a builder's copies. */
    private String joined(Template template, Values values) {
        List<String> pieces = new ArrayList<>(List.of(template.texts().getFirst()));
        long length = pieces.getFirst().length();
        for (int i = 0; i < template.expressions().size(); i++) {
            String value = Json.spliced(evaluate(template.expressions().get(i), values));
            pieces.addAll(List.of(value, template.texts().get(i + 1)));
            length += value.length() + pieces.getLast().length();
            requireLength(length);
        }
        if (length > CountedBuffer.FREE)
            Memory.take(
                    pieces.stream().allMatch(piece -> Sizes.characters(piece) == piece.length()) ? length : 2 * length);
        return String.join("", pieces);
    }

    private static void requireLength(long characters) {
        if (characters > MAX_TEXT_LENGTH)
            throw Failure.limit("A text can be at most %s long.".formatted(Texts.count(MAX_TEXT_LENGTH, "character")));
    }

    /** Starts a process in the background if there is none. That takes seconds, so call this when one will soon be needed. */
    public void warmUp() {
        pool.warmUp();
    }

    /** Runs a function body with built-ins of its own, which it may change. */
    public JsonNode run(Code code, Values values, Duration limit) {
        try {
            return work(code, values, true, limit);
        } catch (Failure failure) {
            throw new Failure(failure.code(), "The code failed: " + failure.getMessage());
        }
    }

    /** The text of a template. {@code escape} is given the text so far and a binding's value, and spells the value. */
    public String splice(Template template, Values values, BiFunction<CharSequence, JsonNode, String> escape) {
        var text = new StringBuilder(template.texts().getFirst());
        for (int i = 0; i < template.expressions().size(); i++) {
            String value = escape.apply(text, evaluate(template.expressions().get(i), values));
            // The builder doubles as it grows, and is copied at the end.
            if (value.length() > CountedBuffer.FREE) Memory.take(3 * Sizes.characters(value));
            text.append(value);
            text.append(template.texts().get(i + 1));
            requireLength(text.length());
        }
        return text.toString();
    }

    private JsonNode evaluate(Expression expression, Values values) {
        try {
            return switch (expression) {
                case Expression.Path path -> {
                    Env.requireSet(path.envNames(), values);
                    yield path.in(values);
                }
                case Expression.JavaScript script -> work(script.code(), values, false, BINDING_TIME);
            };
        } catch (Failure failure) {
            throw new Failure(
                    failure.code(),
                    "{{ %s }} failed: %s".formatted(Texts.shorten(expression.source(), 200), failure.getMessage()));
        }
    }

    @Override
    public void close() {
        pool.close();
    }
}
