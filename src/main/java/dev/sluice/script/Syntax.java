package dev.sluice.script;

import com.oracle.js.parser.ErrorManager;
import com.oracle.js.parser.Parser;
import com.oracle.js.parser.ParserException;
import com.oracle.js.parser.ScriptEnvironment;
import com.oracle.js.parser.Source;
import com.oracle.js.parser.TokenType;
import com.oracle.js.parser.ir.FunctionNode;
import com.oracle.js.parser.ir.IdentNode;
import com.oracle.js.parser.ir.LexicalContext;
import com.oracle.js.parser.ir.PropertyNode;
import com.oracle.js.parser.ir.UnaryNode;
import com.oracle.js.parser.ir.visitor.NodeVisitor;
import dev.sluice.value.Failure;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The names that a piece of JavaScript uses. It uses GraalJS's own parser, so that what is accepted on save is what runs. Parsing runs none of
 * the code.
 *
 * @param mentioned every name in the code that is not a property's
 * @param probed the names that it tests with typeof, which therefore needn't exist
 * @param outside each use of a name that the code doesn't declare in a block around it
 */
record Syntax(Set<String> mentioned, Set<String> probed, Set<Code.Use> outside) {

    private static final ScriptEnvironment LANGUAGE = ScriptEnvironment.builder()
            .ecmaScriptVersion(ScriptEnvironment.ES_2025)
            .strict(true)
            .allowBigInt(true)
            .classFields(true)
            .privateFieldsIn(true)
            .build();

    /** Throws an {@code expression} failure if this is not the body of a function. */
    static Syntax ofBody(String body) {
        var syntax = new Syntax(new LinkedHashSet<>(), new HashSet<>(), new LinkedHashSet<>());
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

    Set<String> outsideNames() {
        return outside.stream().map(Code.Use::name).collect(Collectors.toCollection(LinkedHashSet::new));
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
                    outside.add(new Code.Use(name.getName(), name.getStart(), keys.contains(name.getStart())));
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
