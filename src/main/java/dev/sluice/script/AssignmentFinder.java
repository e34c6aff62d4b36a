package dev.sluice.script;

import com.oracle.js.parser.TokenType;
import com.oracle.js.parser.ir.AccessNode;
import com.oracle.js.parser.ir.BinaryNode;
import com.oracle.js.parser.ir.Expression;
import com.oracle.js.parser.ir.FunctionNode;
import com.oracle.js.parser.ir.IdentNode;
import com.oracle.js.parser.ir.IndexNode;
import com.oracle.js.parser.ir.LexicalContext;
import com.oracle.js.parser.ir.LiteralNode;
import com.oracle.js.parser.ir.ObjectNode;
import com.oracle.js.parser.ir.UnaryNode;
import com.oracle.js.parser.ir.VarNode;
import com.oracle.js.parser.ir.visitor.NodeVisitor;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the variables and properties that code assigns anywhere. Their types count as unknown wherever they are read. */
final class AssignmentFinder extends NodeVisitor<LexicalContext> {
    private static final Set<String> ADD_ITEMS = Set.of("push", "unshift", "splice", "fill");
    private static final Set<String> ADD_PROPERTIES = Set.of("assign", "defineProperty", "defineProperties");

    private final Set<String> names = new HashSet<>();
    private final Set<String> declaredWithVar = new HashSet<>();
    private final Set<String> properties = new HashSet<>();
    private boolean setsComputedProperties;

    AssignmentFinder(FunctionNode code) {
        super(new LexicalContext());
        code.accept(this);
    }

    boolean changes(String name) {
        return names.contains(name);
    }

    boolean sets(String property) {
        return properties.contains(property);
    }

    boolean mayAdd(String property) {
        return setsComputedProperties || sets(property);
    }

    @Override
    public boolean enterVarNode(VarNode declaration) {
        String name = declaration.getName().getName();
        if (!declaration.isBlockScoped() && !declaredWithVar.add(name)) names.add(name);
        return true;
    }

    @Override
    public boolean enterBinaryNode(BinaryNode operation) {
        if (operation.isAssignment() && !operation.isTokenType(TokenType.ASSIGN_INIT)) assign(operation.getLhs());
        return true;
    }

    @Override
    public boolean enterAccessNode(AccessNode access) {
        if (ADD_ITEMS.contains(access.getProperty())) assign(access.getBase());
        setsComputedProperties |= ADD_PROPERTIES.contains(access.getProperty());
        return true;
    }

    private void assign(@Nullable Expression target) {
        switch (target) {
            case IdentNode name -> names.add(name.getName());
            case AccessNode access -> properties.add(access.getProperty());
            case IndexNode index -> {
                setsComputedProperties = true;
                assign(index.getBase());
            }
            case ObjectNode pattern ->
                pattern.getElements().forEach(part -> assign(part.isRest() ? part.getKey() : part.getValue()));
            case LiteralNode.ArrayLiteralNode pattern ->
                pattern.getElementExpressions().forEach(this::assign);
            case UnaryNode rest -> assign(rest.getExpression());
            case null, default -> {}
        }
    }
}
