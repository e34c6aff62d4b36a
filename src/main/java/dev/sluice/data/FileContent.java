package dev.sluice.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.classes.ObjectClass;
import dev.sluice.value.Charsets;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.StrictText;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Sizes;
import dev.sluice.value.memory.Spool;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.http.MediaTypeFactory;
import tools.jackson.databind.node.ObjectNode;

/** A file with its bytes. */
public record FileContent(String name, String mimeType, Bytes content) {
    public static final int MAX_MB = 50;
    private static final Pattern MEDIA_TYPE = Pattern.compile("[\\w!#$&^.+-]{1,100}/[\\w!#$&^.+-]{1,100}");
    private static final Pattern TEXT = Pattern.compile("(text/[^;]+|application/([^;]+\\+)?(json|xml|yaml))(;.*)?");

    private static final Pattern CHARSET_NAME = Pattern.compile("[\\w.:+-]{1,40}");

    private static final Map<String, String> EXTRA_TYPES =
            Map.of("md", "text/markdown", "yaml", "application/yaml", "yml", "application/yaml");

    public FileContent {
        ObjectClass.requireFileName(name);
        if (content.size() > MAX_MB << 20) throw tooLarge();
    }

    public FileContent(String name, String mimeType, byte[] bytes) {
        this(name, mimeType, Bytes.of(bytes));
    }

    /** For a file that is coming in. */
    public static Bytes spooled(InputStream content) throws IOException {
        return Spool.of(content, MAX_MB << 20, FileContent::tooLarge);
    }

    /** For a stored file that is needed for longer than its transaction, or than it may be there. */
    public static Bytes spooled(Bytes stored) {
        try (InputStream content = stored.open()) {
            return spooled(content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** For a file that is being made. */
    public static Spool spool() {
        return new Spool(MAX_MB << 20, FileContent::tooLarge);
    }

    /** With its bytes in memory, for one who reads them more than once. */
    public FileContent loaded() {
        return new FileContent(name, mimeType, bytes());
    }

    /** Loads them, unless they are in memory. */
    public byte[] bytes() {
        return content.load();
    }

    public static Failure tooLarge() {
        return new Failure(Failure.TOO_LARGE, "A file can be at most %d MB.".formatted(MAX_MB));
    }

    public static FileContent ofText(String name, String text) {
        Memory.take(2 * Sizes.characters(text));
        return new FileContent(name, typeByEnding(name).orElse("text/plain"), text.getBytes(UTF_8));
    }

    /** Clients often give only application/octet-stream as the type, and some send the whole path as the name. */
    public static FileContent uploaded(String path, @Nullable String claimedType, Bytes bytes) {
        String name = path.replaceFirst(".*[/\\\\]", "");
        String claimed =
                requireNonNullElse(claimedType, "").split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
        boolean isSpecific =
                MEDIA_TYPE.matcher(claimed).matches() && !claimed.equals(MediaType.APPLICATION_OCTET_STREAM_VALUE);
        String type = isSpecific ? claimed : typeByEnding(name).orElse(MediaType.APPLICATION_OCTET_STREAM_VALUE);
        return new FileContent(name, withCharsetOf(claimedType, type), bytes);
    }

    /** A text's type keeps the charset that its sender declared, as it could not be read without it. UTF-8 goes without saying. */
    public static String withCharsetOf(@Nullable String claimedType, String type) {
        String charset = StrictText.declaredIn(claimedType);
        return charset != null
                        && isText(type)
                        && CHARSET_NAME.matcher(charset).matches()
                        && !Charsets.named(charset).equals(Optional.of(UTF_8))
                ? "%s; charset=%s".formatted(type, charset.toLowerCase(Locale.ROOT))
                : type;
    }

    public static boolean isText(String mediaType) {
        return TEXT.matcher(mediaType).matches();
    }

    public static Optional<String> typeByEnding(String name) {
        return Optional.ofNullable(EXTRA_TYPES.get(
                        name.substring(name.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT)))
                .or(() -> MediaTypeFactory.getMediaType(name).map(MediaType::toString));
    }

    /** The built-in properties of its object. */
    public ObjectNode facts() {
        return Json.object().put("name", name).put("mimeType", mimeType).put("size", content.size());
    }
}
