package dev.sluice.outbound;

import dev.sluice.value.Failure;
import dev.sluice.value.memory.Bytes;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4FamilyHttpSigner;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.SignedRequest;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.AwsSessionCredentialsIdentity;

/** Signs a request with an IAM user's or role's access key, by Signature Version 4. */
public record AwsSignature(String region, String service) {
    /**
     * The headers to add to the request.
     *
     * @param credentials as {@code ID:SECRET}, or {@code ID:SECRET:SESSION_TOKEN}
     * @param covered the request's own headers that the signature is to cover
     */
    Map<String, HttpValue> headers(
            String credentials, String method, URI url, Map<String, List<String>> covered, Optional<Bytes> body) {
        String[] parts = credentials.strip().split(":", 3);
        if (parts.length < 2 || Stream.of(parts).anyMatch(String::isBlank))
            throw Failure.configuration("An AWS access key is written as ID:SECRET, or ID:SECRET:SESSION_TOKEN.");
        AwsCredentialsIdentity identity = parts.length == 2
                ? AwsCredentialsIdentity.create(parts[0], parts[1])
                : AwsSessionCredentialsIdentity.create(parts[0], parts[1], parts[2]);
        // S3 takes a path as it is, where the other services tidy it and encode it twice.
        boolean isS3 = service.equals("s3");
        SignedRequest signed = AwsV4HttpSigner.create()
                .sign(request -> request.identity(identity)
                        .request(SdkHttpRequest.builder()
                                .method(SdkHttpMethod.fromValue(method))
                                .uri(url)
                                .headers(covered)
                                .build())
                        .payload(body.<ContentStreamProvider>map(bytes -> bytes::open)
                                .orElse(null))
                        .putProperty(AwsV4FamilyHttpSigner.DOUBLE_URL_ENCODE, !isS3)
                        .putProperty(AwsV4FamilyHttpSigner.NORMALIZE_PATH, !isS3)
                        .putProperty(AwsV4HttpSigner.REGION_NAME, region)
                        .putProperty(AwsV4FamilyHttpSigner.SERVICE_SIGNING_NAME, service));
        Map<String, HttpValue> headers = new HashMap<>();
        signed.request()
                .forEachHeader((name, values) -> headers.put(
                        name,
                        name.equalsIgnoreCase("X-Amz-Security-Token")
                                ? new HttpValue.Unsaved(values.getFirst(), "")
                                : new HttpValue.Plain(values.getFirst())));
        return headers;
    }
}
