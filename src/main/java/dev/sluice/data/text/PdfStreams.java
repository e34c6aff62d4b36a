package dev.sluice.data.text;

import dev.sluice.value.memory.Memory;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.Set;
import org.apache.pdfbox.cos.COSDictionary;
import org.apache.pdfbox.cos.COSName;
import org.apache.pdfbox.filter.DecodeResult;
import org.apache.pdfbox.filter.Filter;
import org.apache.pdfbox.filter.FilterFactory;

/** Counts what PDFBox unpacks. It unpacks each of a file's streams whole into memory, and a few kB can unpack to any size. */
final class PdfStreams extends Filter {
    /** Its buffer is copied as it grows. */
    private static final int COPIES = 2;

    private final Filter unpacking;

    private PdfStreams(Filter unpacking) {
        this.unpacking = unpacking;
    }

    /** PDFBox has neither a limit nor a way to add a filter, so this replaces those in its table. */
    @SuppressWarnings("unchecked")
    static void count() {
        try {
            var table = FilterFactory.class.getDeclaredField("filters");
            table.setAccessible(true);
            ((Map<COSName, Filter>) table.get(FilterFactory.INSTANCE))
                    .replaceAll((name, filter) -> PACKING.contains(name) ? new PdfStreams(filter) : filter);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The others are for images, which are not opened, or make nothing larger. */
    private static final Set<COSName> PACKING = Set.of(
            COSName.FLATE_DECODE,
            COSName.FLATE_DECODE_ABBREVIATION,
            COSName.LZW_DECODE,
            COSName.LZW_DECODE_ABBREVIATION,
            COSName.RUN_LENGTH_DECODE,
            COSName.RUN_LENGTH_DECODE_ABBREVIATION);

    @Override
    public DecodeResult decode(InputStream packed, OutputStream to, COSDictionary parameters, int index)
            throws IOException {
        var counted = new org.apache.commons.io.output.ProxyOutputStream(to) {
            @Override
            protected void beforeWrite(int length) {
                Memory.take((long) COPIES * length);
            }
        };
        return unpacking.decode(packed, counted, parameters, index);
    }

    @Override
    protected void encode(InputStream raw, OutputStream to, COSDictionary parameters) throws IOException {
        unpacking.encode(raw, to, parameters, 0);
    }
}
