import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.flywaydb.core.Flyway;
import org.jooq.codegen.GenerationTool;
import org.jooq.meta.jaxb.Configuration;
import org.jooq.meta.jaxb.Database;
import org.jooq.meta.jaxb.Generate;
import org.jooq.meta.jaxb.Generator;
import org.jooq.meta.jaxb.Jdbc;
import org.jooq.meta.jaxb.Target;

/** Generates jOOQ's classes from a real PostgreSQL that the migrations have built. Arguments: migrations, output. */
class Codegen {
    void main(String[] arguments) throws Exception {
        Path migrations = Path.of(arguments[0]);
        Path output = Path.of(arguments[1]);
        Path stamp = output.resolve("inputs.txt");
        String inputs = inputs(migrations);
        if (Files.exists(stamp) && Files.readString(stamp).equals(inputs)) return;

        // The binaries are unpacked inside the project, as a shared temp folder may belong to another user.
        try (var postgres = EmbeddedPostgres.builder()
                .setOverrideWorkingDirectory(new File(".tools/postgres").getAbsoluteFile())
                .setDataDirectory(Files.createTempDirectory("sluice-codegen"))
                .start()) {
            Flyway.configure()
                    .dataSource(postgres.getPostgresDatabase())
                    .locations("filesystem:" + migrations)
                    .load()
                    .migrate();
            GenerationTool.generate(new Configuration()
                    .withJdbc(new Jdbc().withUrl(postgres.getJdbcUrl("postgres", "postgres")))
                    .withGenerator(new Generator()
                            .withDatabase(new Database()
                                    .withInputSchema("public")
                                    .withOutputSchemaToDefault(true)
                                    .withExcludes("flyway_schema_history"))
                            .withGenerate(new Generate()
                                    .withImplicitJoinPathsToOne(false)
                                    .withImplicitJoinPathsToMany(false))
                            .withTarget(new Target()
                                    .withPackageName("dev.sluice.server.jooq")
                                    .withDirectory(output.toString()))));
        }
        Files.writeString(stamp, inputs);
    }

    String inputs(Path migrations) throws IOException {
        var text = new StringBuilder(org.jooq.Constants.FULL_VERSION);
        try (var files = Files.list(migrations)) {
            for (Path file : files.sorted().toList()) text.append(Files.readString(file));
        }
        return text.toString();
    }
}
