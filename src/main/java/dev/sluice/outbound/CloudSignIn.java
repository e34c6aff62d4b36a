package dev.sluice.outbound;

import dev.sluice.access.Secrets;
import dev.sluice.value.memory.Bytes;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Turns a secret into the headers that a cloud wants in its place. The secret must be allowed to go to the request's host. */
@Component
public record CloudSignIn(Secrets secrets, GoogleTokens google) {
    public Map<String, HttpValue> atAws(
            HttpValue accessKey, AwsSignature signature, String method, URI url, Optional<Bytes> body) {
        return signature.headers(reveal(accessKey, url), method, url, Map.of(), body);
    }

    public Map<String, HttpValue> atGoogle(HttpValue keyFile, URI url) throws IOException, InterruptedException {
        return Map.of("Authorization", new HttpValue.Unsaved(google.of(reveal(keyFile, url)), "Bearer "));
    }

    private String reveal(HttpValue value, URI url) {
        return switch (value) {
            case HttpValue.Secret secret -> secrets.revealFor(secret.owner(), secret.name(), url);
            case HttpValue.Unsaved typed -> typed.value();
            case HttpValue.Plain plain -> plain.text();
        };
    }
}
