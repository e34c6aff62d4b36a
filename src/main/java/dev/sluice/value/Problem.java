package dev.sluice.value;

/** What is wrong with a document, and where: {@code path} is a JSON Pointer. */
public record Problem(String path, String message) {
    public boolean isAtOrUnder(String place) {
        return path.equals(place) || path.startsWith(place + "/");
    }

    @Override
    public String toString() {
        return path.isEmpty() ? message : path.substring(1) + ": " + message;
    }
}
