package dev.sluice.data.sql;

import static java.util.Objects.requireNonNull;

import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The functions that a query may call. Each is built into its database, and works on its arguments alone or tells the time. */
final class SqlFunctions {
    enum Kind {
        /** Its value is about as large as its largest argument. */
        SCALAR,
        /** Its value is as large as its arguments together. */
        JOINING,
        /** Its value may be several times as large as its arguments together. */
        EXPANDING,
        /** Its last text argument may be in its value any number of times. */
        REPEATING,
        PADDING,
        AGGREGATE,
        /** An aggregate whose value has all of its input. */
        COLLECTING,
        WINDOW
    }

    static final List<String> GIVING_ROWS =
            Texts.words("unnest generate_series jsonb_array_elements jsonb_array_elements_text jsonb_object_keys");

    /** In PostgreSQL these are syntax, and in no schema. */
    static final Set<String> KEYWORDS = Set.of("coalesce", "nullif", "greatest", "least", "grouping", "any", "all");

    private static final Map<Dialect, Map<String, Kind>> ALL = new EnumMap<>(Dialect.class);

    static {
        List<Dialect> every = List.of(Dialect.values());
        add(every, Kind.SCALAR, """
                coalesce nullif greatest least abs ceil ceiling floor round sign sqrt power pow exp ln log log10 mod pi sin cos tan
                asin acos atan atan2 degrees radians lower upper length char_length character_length octet_length left right substr
                substring position ltrim rtrim reverse ascii md5 regexp_substr regexp_instr now date""");
        add(every, Kind.JOINING, "concat concat_ws");
        add(every, Kind.REPEATING, "replace regexp_replace");
        add(every, Kind.PADDING, "lpad rpad");
        add(
                every,
                Kind.AGGREGATE,
                "count sum avg min max stddev stddev_pop stddev_samp variance var_pop var_samp bit_and bit_or");
        add(
                every,
                Kind.WINDOW,
                "row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value");

        List<Dialect> postgres = List.of(Dialect.POSTGRESQL);
        add(postgres, Kind.SCALAR, """
                any all grouping trunc div cbrt width_bucket trim_scale random initcap btrim strpos split_part starts_with translate chr
                regexp_like regexp_count date_trunc date_part date_bin age make_date make_time make_timestamp make_timestamptz
                make_interval justify_days justify_hours justify_interval to_date to_timestamp to_number timezone isfinite
                cardinality array_length array_position array_remove jsonb_typeof jsonb_array_length jsonb_extract_path
                jsonb_extract_path_text jsonb_exists num_nulls num_nonnulls""");
        add(postgres, Kind.SCALAR, String.join(" ", GIVING_ROWS));
        add(postgres, Kind.JOINING, "array_append array_cat");
        add(postgres, Kind.EXPANDING, """
                to_char to_json to_jsonb json_build_object jsonb_build_object json_build_array jsonb_build_array string_to_array
                regexp_split_to_array""");
        add(postgres, Kind.REPEATING, "array_to_string");
        add(postgres, Kind.AGGREGATE, """
                bool_and bool_or every corr covar_pop covar_samp regr_slope regr_intercept regr_r2 percentile_cont percentile_disc
                mode any_value""");
        add(postgres, Kind.COLLECTING, "string_agg array_agg json_agg jsonb_agg json_object_agg jsonb_object_agg");

        List<Dialect> mySql = List.of(Dialect.MYSQL, Dialect.MARIADB);
        add(mySql, Kind.SCALAR, """
                if ifnull isnull truncate log2 rand lcase ucase locate instr mid substring_index strcmp field find_in_set format
                curdate curtime utc_date utc_timestamp year quarter month week weekofyear yearweek day dayofmonth dayofweek dayofyear
                weekday dayname monthname hour minute second time timestamp last_day makedate date_add date_sub adddate subdate
                datediff timediff timestampdiff timestampadd str_to_date to_days from_days time_to_sec sec_to_time unix_timestamp
                convert_tz period_diff json_unquote json_length json_contains json_type json_keys json_valid""");
        add(mySql, Kind.EXPANDING, "date_format time_format from_unixtime json_extract");
        // The server cuts the value of group_concat.
        add(mySql, Kind.AGGREGATE, "std group_concat");
        add(List.of(Dialect.MYSQL), Kind.SCALAR, "regexp_like any_value grouping");
        add(List.of(Dialect.MARIADB), Kind.WINDOW, "median percentile_cont percentile_disc");
    }

    private SqlFunctions() {}

    private static void add(List<Dialect> dialects, Kind kind, String names) {
        for (Dialect dialect : dialects)
            Texts.words(names)
                    .forEach(name ->
                            ALL.computeIfAbsent(dialect, _ -> new TreeMap<>()).put(name, kind));
    }

    /** @param name in lower case */
    static Kind kindOf(String name, Rebuild rebuild) {
        Map<String, Kind> known = requireNonNull(ALL.get(rebuild.dialect));
        Kind kind = known.get(name);
        if (kind == null)
            throw Failure.validation(
                    "The function %s is not available. In %s, use CASE, CAST, EXTRACT, TRIM or one of: %s."
                            .formatted(rebuild.text.quote(name), rebuild.dialect, String.join(", ", known.keySet())));
        return kind;
    }
}
