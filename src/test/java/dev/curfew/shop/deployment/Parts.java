package dev.curfew.shop.deployment;

import dev.curfew.testing.Child;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import dev.curfew.testing.Unchecked;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a deployment is put together from: the profile's downloads, the docs' recipes, and releases of the shop. */
final class Parts {
    static final Path FOLDER = Path.of("target/parts").toAbsolutePath();

    private Parts() {}

    static Postgres postgres(int version) {
        return Postgres.packed(FOLDER.resolve("postgres-" + version + ".jar"), "fsync=off");
    }

    /** The first code block in this language under this heading of the operating page. */
    static String recipe(String heading, String language) {
        Matcher block = Pattern.compile("(?s)# " + Pattern.quote(heading) + "\n.*?```" + language + "\n(.*?)```")
                .matcher(Stream.of("policy", "shop", "operating")
                        .map(page -> read(Path.of("docs", page + ".md")))
                        .collect(Collectors.joining()));
        if (!block.find()) {
            throw new AssertionError("No recipe in " + language + " under " + heading);
        }
        return block.group(1);
    }

    /** The packaged shop with further migrations, one for each text. */
    static Path release(String... migrations) {
        Path app = copy(Service.jar().getParent());
        Unchecked.run(() -> {
            try (Stream<Path> jars = Files.list(app.resolve("app"));
                    FileSystem jar = FileSystems.newFileSystem(jars.findFirst().orElseThrow())) {
                for (int i = 0; i < migrations.length; i++) {
                    Files.writeString(jar.getPath("db/orders/V2099.01.01." + (i + 1) + "__next.sql"), migrations[i]);
                }
            }
        });
        return app;
    }

    static Path copy(Path folder) {
        Path copy = Scratch.folder("copy");
        Child.run(List.of("cp", "-R", folder + "/.", copy.toString()));
        return copy;
    }

    static String read(Path file) {
        return Unchecked.get(() -> Files.readString(file));
    }
}
