package dev.sluice.script;

import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;

/** Common {@link StaticType} constants. */
public final class StaticTypes {
    public static final StaticType UNKNOWN = new StaticType.Unknown(true);
    /** JSON that came from outside, such as an HTTP answer. */
    public static final StaticType EXTERNAL = new StaticType.Unknown(false);

    public static final StaticType NULL = new StaticType.Constant(Json.NULL);
    public static final StaticType TEXT = new StaticType.Text("");
    static final StaticType NUMBER = new StaticType.Scalar(ValueType.of(Type.DECIMAL));
    static final StaticType BOOLEAN = new StaticType.Scalar(ValueType.of(Type.BOOLEAN));

    private StaticTypes() {}
}
