package dev.sluice.script;

import com.oracle.js.parser.ErrorManager;
import com.oracle.js.parser.Parser;
import com.oracle.js.parser.ParserException;
import com.oracle.js.parser.ScriptEnvironment;
import com.oracle.js.parser.Source;
import com.oracle.js.parser.TokenType;
import com.oracle.js.parser.ir.Block;
import com.oracle.js.parser.ir.ClassNode;
import com.oracle.js.parser.ir.FunctionNode;
import com.oracle.js.parser.ir.IdentNode;
import com.oracle.js.parser.ir.LexicalContext;
import com.oracle.js.parser.ir.UnaryNode;
import com.oracle.js.parser.ir.visitor.NodeVisitor;
import dev.sluice.value.Failure;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * What a piece of JavaScript says, from GraalJS's own parser, so that what is accepted on save is what a worker runs.
 * Parsing runs none of the code.
 *
 * @param mentioned every name in the code that is not a property's
 * @param declared those that the code declares somewhere itself
 */
record Syntax(Set<String> mentioned, Set<String> declared) {
    private static final ScriptEnvironment LANGUAGE = ScriptEnvironment.builder()
            .ecmaScriptVersion(ScriptEnvironment.ES_2025)
            .strict(true)
            .allowBigInt(true)
            .classFields(true)
            .privateFieldsIn(true)
            .build();

    /** Throws an {@code expression} failure if this is not the body of a function. */
    static Syntax ofBody(String body) {
        var syntax = new Syntax(new LinkedHashSet<>(), new HashSet<>());
        try {
            var parser =
                    new Parser(LANGUAGE, Source.sourceFor("code", body), new ErrorManager.ThrowErrorManager(), true);
            parser.parseFunctionBody(false, false).accept(syntax.collector());
        } catch (ParserException e) {
            String line = body.strip().lines().count() > 2 ? " (line %d)".formatted(e.getLineNumber()) : "";
            throw new Failure(Failure.EXPRESSION, e.getRawMessage() + line);
        } catch (StackOverflowError _) {
            throw new Failure(Failure.EXPRESSION, "It is nested too deeply");
        }
        return syntax;
    }

    private NodeVisitor<LexicalContext> collector() {
        return new NodeVisitor<>(new LexicalContext()) {
            @Override
            public boolean enterIdentNode(IdentNode name) {
                boolean keyword = name.isThis() || name.isSuper() || name.isMetaProperty() || name.isArguments();
                if (!keyword && !name.isPropertyName() && !name.isPrivate() && !name.isInternal())
                    mentioned.add(name.getName());
                return true;
            }

            // Asking whether a name exists doesn't need it to.
            @Override
            public boolean enterUnaryNode(UnaryNode operation) {
                if (operation.isTokenType(TokenType.TYPEOF) && operation.getExpression() instanceof IdentNode name)
                    declared.add(name.getName());
                return true;
            }

            @Override
            public boolean enterBlock(Block block) {
                block.getScope().getSymbols().forEach(symbol -> declared.add(symbol.getName()));
                return true;
            }

            @Override
            public boolean enterFunctionNode(FunctionNode function) {
                function.getParameters().forEach(parameter -> declared.add(parameter.getName()));
                if (function.isNamedFunctionExpression()) declared.add(function.getName());
                return true;
            }

            @Override
            public boolean enterClassNode(ClassNode type) {
                if (type.getIdent() != null) declared.add(type.getIdent().getName());
                return true;
            }
        };
    }
}
