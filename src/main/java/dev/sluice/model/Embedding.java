package dev.sluice.model;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A text's meaning as a vector of length 1.
 *
 * @param model as {@link Embeddings#vectorSpaceOf} names it. Only one model's vectors can be compared
 */
public record Embedding(String model, float[] vector) {
    static Embedding of(String model, double[] given) {
        double length = Math.sqrt(Arrays.stream(given).map(part -> part * part).sum());
        float[] vector = new float[given.length];
        for (int i = 0; i < vector.length; i++) vector[i] = length == 0 ? 0 : (float) (given[i] / length);
        return new Embedding(model, vector);
    }

    public byte[] bytes() {
        ByteBuffer bytes = ByteBuffer.allocate(vector.length * Float.BYTES);
        bytes.asFloatBuffer().put(vector);
        return bytes.array();
    }

    /** A bit for each component, set if it is positive. Similar vectors differ in few bits. */
    public String signs() {
        var signs = new StringBuilder(vector.length);
        for (float part : vector) signs.append(part > 0 ? '1' : '0');
        return signs.toString();
    }

    /** The cosine similarity between this vector and another's {@link #bytes}. */
    public double similarity(byte[] other) {
        ByteBuffer parts = ByteBuffer.wrap(other);
        double sum = 0;
        for (float part : vector) sum += part * parts.getFloat();
        return sum;
    }
}
