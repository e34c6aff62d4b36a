package dev.sluice.script;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.oracle.js.parser.ErrorManager;
import com.oracle.js.parser.Parser;
import com.oracle.js.parser.ParserException;
import com.oracle.js.parser.ScriptEnvironment;
import com.oracle.js.parser.Source;
import com.oracle.js.parser.TokenType;
import com.oracle.js.parser.ir.CallNode;
import com.oracle.js.parser.ir.FunctionNode;
import com.oracle.js.parser.ir.IdentNode;
import com.oracle.js.parser.ir.LexicalContext;
import com.oracle.js.parser.ir.LiteralNode;
import com.oracle.js.parser.ir.PropertyNode;
import com.oracle.js.parser.ir.UnaryNode;
import com.oracle.js.parser.ir.visitor.NodeVisitor;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The body of a JavaScript function, with the names that it takes from outside.
 *
 * @param uses each place where it uses one of those, from the last to the first
 * @param secrets those that it signs with
 */
public record Code(String body, Set<String> mentioned, Set<String> needed, List<Use> uses, Set<String> secrets) {
    /** @param isAlsoKey it stands alone in an object, as in { total } */
    public record Use(String name, int start, boolean isAlsoKey) {}

    private static final int MAX_LENGTH = 200_000;

    private static final String HMAC = "$hmac";

    /** The binding editor completes from the same file. */
    private static final Set<String> BUILT_IN = Set.copyOf(Json.MAPPER
            .readTree(Code.class.getResourceAsStream("built-ins.json"))
            .propertyNames());

    private static final LoadingCache<String, Code> PARSED = Caffeine.newBuilder()
            .maximumWeight(10_000_000)
            .weigher((String body, Code _) -> body.length() + 100)
            .build(Code::parse);

    public static Code of(String body) {
        return PARSED.get(body);
    }

    /** The body with the outside name {@code from} replaced by {@code to}. Throws if the code can't use the new name. */
    public String renaming(String from, String to) {
        if (!mentioned.contains(from)) return body;

        var renamed = new StringBuilder(body);
        uses.stream()
                .filter(use -> use.name().equals(from))
                .forEach(use -> renamed.replace(
                        use.start(), use.start() + from.length(), use.isAlsoKey() ? from + ": " + to : to));
        String text = renamed.toString();
        if (text.equals(body)) return body;
        if (mentioned.contains(to) || !keeps(text, to))
            throw Failure.validation("%s already means something else in JavaScript that uses %s.".formatted(to, from));
        return text;
    }

    /** As {@link Expression#envNames}. */
    public Set<String> envNames() {
        if (!mentioned.contains(Env.NAME)) return Set.of();
        return uses.stream()
                .filter(use -> use.name().equals(Env.NAME))
                .map(use -> Expression.Path.at(body, use.start()).orElseThrow().firstStep())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    static boolean isBuiltIn(String name) {
        return BUILT_IN.contains(name);
    }

    /** Whether JavaScript can use that as the name of a value. */
    public static boolean takes(String name) {
        return keeps("return " + name + ";", name);
    }

    /** A word such as class or null is no name in JavaScript. */
    private static boolean keeps(String body, String name) {
        return !BUILT_IN.contains(name)
                && Failure.attempt(() -> Syntax.ofBody(body))
                        .filter(syntax -> syntax.freeNames().contains(name))
                        .isPresent();
    }

    private static Code parse(String body) {
        if (body.length() > MAX_LENGTH)
            throw new Failure(Failure.EXPRESSION, "Code can be at most %d characters long".formatted(MAX_LENGTH));
        Syntax syntax = Syntax.ofBody(body);
        // Publishing must know each secret, to check that the author may use it.
        if (syntax.free().stream()
                .anyMatch(use -> use.name().equals(HMAC) && !syntax.secrets().containsKey(use.start())))
            throw new Failure(
                    Failure.EXPRESSION, "Write the secret's name in quotes, as in $hmac('sha256', 'NAME', text)");
        Set<String> needed = syntax.freeNames();
        needed.removeAll(syntax.probed());
        needed.removeAll(BUILT_IN);
        return new Code(
                body,
                syntax.mentioned(),
                needed,
                syntax.free().stream()
                        .sorted(Comparator.comparingInt(Use::start).reversed())
                        .toList(),
                Set.copyOf(syntax.secrets().values()));
    }

    /**
     * The names that a piece of JavaScript uses. It uses GraalJS's own parser, so that what is accepted on save is what runs. Parsing runs none of
     * the code.
     *
     * @param mentioned every name in the code that is not a property's
     * @param probed the names that it tests with typeof, which therefore needn't exist
     * @param free each use of a name that the code doesn't declare in a block around it
     * @param secrets the one that each call of $hmac names, by where that call begins
     */
    record Syntax(Set<String> mentioned, Set<String> probed, Set<Use> free, Map<Integer, String> secrets) {

        private static final ScriptEnvironment LANGUAGE = ScriptEnvironment.builder()
                .ecmaScriptVersion(ScriptEnvironment.ES_2025)
                .strict(true)
                .allowBigInt(true)
                .classFields(true)
                .privateFieldsIn(true)
                .build();

        /** Throws an {@code expression} failure if this is not the body of a function. */
        static Syntax ofBody(String body) {
            var syntax = new Syntax(new LinkedHashSet<>(), new HashSet<>(), new LinkedHashSet<>(), new HashMap<>());
            try {
                parse(body).accept(syntax.collector(body));
            } catch (ParserException e) {
                String line = body.strip().lines().count() > 2 ? " (line %d)".formatted(e.getLineNumber()) : "";
                throw new Failure(Failure.EXPRESSION, e.getRawMessage() + line);
            } catch (StackOverflowError _) {
                throw new Failure(Failure.EXPRESSION, "It is nested too deeply");
            }
            return syntax;
        }

        static FunctionNode parse(String body) {
            return new Parser(LANGUAGE, Source.sourceFor("code", body), new ErrorManager.ThrowErrorManager(), true)
                    .parseFunctionBody(false, false);
        }

        Set<String> freeNames() {
            return free.stream().map(Use::name).collect(Collectors.toCollection(LinkedHashSet::new));
        }

        private NodeVisitor<LexicalContext> collector(String body) {
            Set<Integer> keys = new HashSet<>();
            return new NodeVisitor<>(new LexicalContext()) {
                @Override
                public boolean enterPropertyNode(PropertyNode property) {
                    if (!property.isComputed() && !property.isRest())
                        keys.add(property.getKey().getStart());
                    return true;
                }

                @Override
                public boolean enterIdentNode(IdentNode name) {
                    boolean keyword = name.isThis() || name.isSuper() || name.isMetaProperty() || name.isArguments();
                    if (keyword || name.isPropertyName() || name.isPrivate() || name.isInternal()) return true;
                    mentioned.add(name.getName());
                    boolean own = Stream.iterate(
                                    lc.getCurrentScope(), Objects::nonNull, com.oracle.js.parser.ir.Scope::getParent)
                            .anyMatch(scope -> scope.hasSymbol(name.getName()));
                    for (Iterator<FunctionNode> around = lc.getFunctions(); around.hasNext(); ) {
                        FunctionNode function = around.next();
                        own |= function.isNamedFunctionExpression()
                                && function.getName().equals(name.getName());
                    }
                    // The parser makes up some names itself, such as a class's constructor.
                    if (!own && body.startsWith(name.getName(), name.getStart()))
                        free.add(new Use(name.getName(), name.getStart(), keys.contains(name.getStart())));
                    return true;
                }

                @Override
                public boolean enterCallNode(CallNode call) {
                    if (call.getFunction() instanceof IdentNode name
                            && name.getName().equals(HMAC)
                            && call.getArgs().size() > 1
                            && call.getArgs().get(1) instanceof LiteralNode<?> secret
                            && secret.isString()) secrets.put(name.getStart(), secret.getString());
                    return true;
                }

                @Override
                public boolean enterUnaryNode(UnaryNode operation) {
                    if (operation.isTokenType(TokenType.TYPEOF) && operation.getExpression() instanceof IdentNode name)
                        probed.add(name.getName());
                    return true;
                }
            };
        }
    }
}
