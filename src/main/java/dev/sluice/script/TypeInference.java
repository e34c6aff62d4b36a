package dev.sluice.script;

import static dev.sluice.script.StaticTypes.UNKNOWN;

import com.oracle.js.parser.TokenType;
import com.oracle.js.parser.ir.AccessNode;
import com.oracle.js.parser.ir.BinaryNode;
import com.oracle.js.parser.ir.Block;
import com.oracle.js.parser.ir.CallNode;
import com.oracle.js.parser.ir.Expression;
import com.oracle.js.parser.ir.ForNode;
import com.oracle.js.parser.ir.FunctionNode;
import com.oracle.js.parser.ir.IdentNode;
import com.oracle.js.parser.ir.IfNode;
import com.oracle.js.parser.ir.IndexNode;
import com.oracle.js.parser.ir.JoinPredecessorExpression;
import com.oracle.js.parser.ir.LexicalContext;
import com.oracle.js.parser.ir.LiteralNode;
import com.oracle.js.parser.ir.Node;
import com.oracle.js.parser.ir.ObjectNode;
import com.oracle.js.parser.ir.ParameterNode;
import com.oracle.js.parser.ir.PropertyNode;
import com.oracle.js.parser.ir.ReturnNode;
import com.oracle.js.parser.ir.TemplateLiteralNode;
import com.oracle.js.parser.ir.TernaryNode;
import com.oracle.js.parser.ir.UnaryNode;
import com.oracle.js.parser.ir.VarNode;
import com.oracle.js.parser.ir.visitor.NodeVisitor;
import dev.sluice.script.Code.Syntax;
import dev.sluice.value.Json;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Goes through code once, carrying each value's type through callbacks, constants and destructuring. What it can't tell is unknown. */
final class TypeInference extends NodeVisitor<LexicalContext> {
    /** Methods that take or return a property's name as text. */
    private static final Set<String> BY_NAME = Set.of("hasOwn", "hasOwnProperty", "keys", "entries");

    private record Call(List<StaticType> arguments, List<StaticType> returned) {}

    private final Function<String, StaticType> free;
    private final FunctionNode code;
    private final AssignmentFinder assignments;
    private final Deque<Map<String, StaticType>> blocks = new ArrayDeque<>();
    private final Deque<Call> calls = new ArrayDeque<>();
    private final PropertyReadLog reads;
    private final List<CodeAnalysis.Comparison> comparisons = new ArrayList<>();

    private boolean testsDecimal;
    private @Nullable Node opened;

    TypeInference(String body, Function<String, StaticType> free) {
        super(new LexicalContext());

        this.free = free;
        code = Syntax.parse(body);
        assignments = new AssignmentFinder(code);
        reads = new PropertyReadLog(body, assignments);
    }

    CodeAnalysis run() {
        StaticType result = call(code, List.of());

        return new CodeAnalysis(result, reads.all(), comparisons, testsDecimal);
    }

    @Override
    protected boolean enterDefault(Node node) {
        if (node.equals(opened)) return true;
        switch (node) {
            case Block block -> run(block, List.of());
            case VarNode declaration -> {
                if (declaration.hasInit()) bind(declaration.getName(), of(declaration.getInit()));
            }
            case ReturnNode result -> calls.element().returned().add(of(result.getExpression()));
            case ForNode loop
            when loop.isForOf() -> {
                bind(loop.getInit(), of(loop.getModify()).item());
                run(loop.getBody(), List.of());
            }
            case IfNode choice -> {
                test(of(choice.getTest()));
                Stream.of(choice.getPass(), choice.getFail())
                        .filter(Objects::nonNull)
                        .forEach(lane -> run(lane, List.of()));
            }
            case Expression expression -> of(expression);
            default -> {
                return true;
            }
        }
        return false;
    }

    private StaticType call(FunctionNode function, List<StaticType> arguments) {
        calls.push(new Call(arguments, new ArrayList<>()));
        run(function.getBody(), function.getParameters());
        StaticType result =
                calls.pop().returned().stream().reduce(StaticType::or).orElse(UNKNOWN);
        return function.isAsync() || function.isGenerator() ? UNKNOWN : result;
    }

    private void run(Block block, List<IdentNode> parameters) {
        blocks.push(new HashMap<>());
        block.getSymbols().forEach(symbol -> blocks.element().put(symbol.getName(), UNKNOWN));
        for (int i = 0; i < parameters.size() && !parameters.get(i).isRestParameter(); i++)
            bind(parameters.get(i), argument(i));
        block.getStatements().forEach(statement -> statement.accept(this));
        blocks.pop();
    }

    private StaticType argument(int position) {
        List<StaticType> arguments = calls.element().arguments();
        return position < arguments.size() ? arguments.get(position) : UNKNOWN;
    }

    private Optional<Map<String, StaticType>> declaring(String name) {
        return blocks.stream().filter(block -> block.containsKey(name)).findFirst();
    }

    private void bind(@Nullable Expression target, StaticType value) {
        switch (target) {
            case IdentNode name ->
                declaring(name.getName()).ifPresent(block -> block.put(name.getName(), value.widened()));
            case BinaryNode withDefault -> bind(withDefault.getLhs(), value.or(of(withDefault.getRhs())));
            case LiteralNode.ArrayLiteralNode pattern ->
                pattern.getElementExpressions().forEach(part -> bind(part, value.item()));
            case ObjectNode pattern -> {
                for (PropertyNode part : pattern.getElements()) {
                    if (part.isRest()) continue;
                    Expression into = part.getValue();
                    if (part.isComputed()) bind(into, index(value, part.getKey()));
                    else
                        bind(
                                into,
                                reads.read(
                                        value,
                                        part.getKeyName(),
                                        part.getKey().getFinish(),
                                        into.getStart() == part.getKey().getStart()));
                }
            }
            case null, default -> of(target);
        }
    }

    private StaticType of(@Nullable Expression expression) {
        return switch (expression) {
            case null -> StaticTypes.NULL;
            case JoinPredecessorExpression wrapped -> of(wrapped.getExpression());
            case IdentNode name -> named(name.getName());
            case ParameterNode parameter -> parameter.isRestParameter() ? UNKNOWN : argument(parameter.getIndex());
            case AccessNode access -> reads.read(of(access.getBase()), access.getProperty(), access.getFinish(), false);
            case IndexNode index -> index(of(index.getBase()), index.getIndex());
            case CallNode call -> call(call);
            case ObjectNode object -> object(object);
            case LiteralNode.ArrayLiteralNode list ->
                new StaticType.ListOf(list.getElementExpressions().stream()
                        .map(this::of)
                        .reduce(StaticType::or)
                        .orElse(StaticTypes.NULL));
            case LiteralNode<?> literal -> constant(literal);
            case TemplateLiteralNode.UntaggedTemplateLiteralNode text ->
                OperatorTypes.joined(
                        text.getExpressions().stream().map(this::of).toList());
            case BinaryNode operation -> binary(operation);
            case UnaryNode operation -> unary(operation.tokenType(), of(operation.getExpression()));
            case TernaryNode choice -> {
                test(of(choice.getTest()));
                yield of(choice.getTrueExpression()).or(of(choice.getFalseExpression()));
            }
            case FunctionNode function -> {
                call(function, List.of());
                yield UNKNOWN;
            }
            default -> {
                opened = expression;
                expression.accept(this);
                yield UNKNOWN;
            }
        };
    }

    private StaticType named(String name) {
        StaticType type = declaring(name).map(block -> block.get(name)).orElseGet(() -> free.apply(name));
        // A sum that begins as a decimal stays one, unless it is given something else.
        return assignments.changes(name) && !(type instanceof StaticType.Decimal) ? UNKNOWN : type;
    }

    private StaticType constant(LiteralNode<?> literal) {
        if (literal.isString()) reads.text(literal.getString());
        return switch (literal.getValue()) {
            case null -> StaticTypes.NULL;
            case Boolean flag -> new StaticType.Constant(Json.of(flag));
            case Number number
            when Double.isFinite(number.doubleValue()) ->
                new StaticType.Constant(Json.of(new BigDecimal(number.toString())));
            default -> literal.isString() ? new StaticType.Constant(Json.of(literal.getString())) : UNKNOWN;
        };
    }

    private StaticType index(StaticType owner, Expression key) {
        if (key instanceof LiteralNode<?> literal && literal.isString())
            return reads.read(owner, literal.getString(), key.getFinish(), false);
        boolean isName = !(of(key).widened().equals(StaticTypes.NUMBER) || owner instanceof StaticType.ListOf);
        if (isName && owner.mayHoldObjects()) reads.computedName();
        return owner.item();
    }

    private StaticType call(CallNode call) {
        List<Expression> given = call.getArgs();
        if (!(call.getFunction() instanceof AccessNode method)) {
            of(call.getFunction());
            given.forEach(this::of);
            return !call.isNew()
                            && call.getFunction() instanceof IdentNode name
                            && declaring(name.getName()).isEmpty()
                    ? OperatorTypes.function(name.getName())
                    : UNKNOWN;
        }
        StaticType owner = of(method.getBase());
        String name = method.getProperty();
        if (BY_NAME.contains(name)) reads.computedName();
        List<StaticType> rest = given.stream().skip(1).map(this::of).toList();
        StaticType returned = UNKNOWN;
        if (!given.isEmpty() && given.getFirst() instanceof FunctionNode callback)
            returned = call(
                    callback, OperatorTypes.callbackArguments(owner, name, rest.isEmpty() ? UNKNOWN : rest.getFirst()));
        else given.stream().limit(1).forEach(this::of);
        if (name.matches("filter|find|some|every")) test(returned);
        return OperatorTypes.method(owner, name, returned);
    }

    private StaticType object(ObjectNode object) {
        Map<String, StaticType> properties = new LinkedHashMap<>();
        StaticType spread = null;
        for (PropertyNode part : object.getElements()) {
            if (part.isRest() || part.isComputed() || part.isAccessor()) {
                Stream.of(part.getValue(), part.getGetter(), part.getSetter()).forEach(this::of);
                spread = part.isAccessor() ? UNKNOWN : of(part.getKey());
                // A spread or a computed key may override any property before it.
                properties.replaceAll((_, _) -> UNKNOWN);
            } else properties.put(part.getKeyName(), of(part.getValue()).widened());
        }
        return new StaticType.Literal(properties, spread);
    }

    private StaticType binary(BinaryNode operation) {
        TokenType operator = operation.tokenType();
        StaticType right = of(operation.getRhs());
        if (operator == TokenType.ASSIGN || operator == TokenType.ASSIGN_INIT) {
            bind(operation.getLhs(), right);
            return right;
        }
        if (operator == TokenType.ASSIGN_ADD && right.isText()) bind(operation.getLhs(), right);
        StaticType left = of(operation.getLhs());
        if (operator == TokenType.IN && right.mayHoldObjects()) reads.computedName();
        if (operator == TokenType.AND || operator == TokenType.OR) test(left);
        boolean isStrict = operator == TokenType.EQ_STRICT || operator == TokenType.NE_STRICT;
        if (isStrict && !left.equals(StaticTypes.NULL) && !right.equals(StaticTypes.NULL))
            Stream.of(left, right).forEach(this::test);
        if ((isStrict || operator == TokenType.EQ || operator == TokenType.NE)
                && right instanceof StaticType.Constant(JsonNode text)
                && text.isString()) comparisons.add(new CodeAnalysis.Comparison(left, text.stringValue()));
        return OperatorTypes.binary(operator, left, right);
    }

    private StaticType unary(TokenType operator, StaticType operand) {
        if (operator == TokenType.NOT) test(operand);
        return switch (operator) {
            case NOT -> StaticTypes.BOOLEAN;
            case TYPEOF -> StaticTypes.TEXT;
            case SUB -> OperatorTypes.binary(operator, StaticTypes.NUMBER, operand);
            case SPREAD_ARRAY -> operand.item();
            case SPREAD_OBJECT -> operand;
            default -> UNKNOWN;
        };
    }

    private void test(StaticType condition) {
        testsDecimal |= condition instanceof StaticType.Decimal;
    }
}
