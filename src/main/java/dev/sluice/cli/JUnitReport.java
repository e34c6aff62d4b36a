package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;
import org.jspecify.annotations.Nullable;

/** Results in the XML that CI servers read: a suite for each flow. */
final class JUnitReport {
    /** @param failure null if it passed */
    record Case(
            String flow,
            String name,
            Duration time,
            @Nullable String failure,
            String detail) {}

    private JUnitReport() {}

    static void write(List<Case> cases, Path file) throws IOException, XMLStreamException {
        Files.createDirectories(file.toAbsolutePath().getParent());
        try (OutputStream out = Files.newOutputStream(file)) {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out, UTF_8.name());
            xml.writeStartDocument(UTF_8.name(), "1.0");
            open(xml, "testsuites", "sluice", cases);
            for (List<Case> suite : cases.stream()
                    .collect(Collectors.groupingBy(Case::flow, LinkedHashMap::new, Collectors.toList()))
                    .values()) {
                open(xml, "testsuite", suite.getFirst().flow(), suite);
                for (Case one : suite) write(xml, one);
                xml.writeEndElement();
            }
            xml.writeEndDocument();
            xml.close();
        }
    }

    private static void open(XMLStreamWriter xml, String element, String name, List<Case> cases)
            throws XMLStreamException {
        xml.writeStartElement(element);
        xml.writeAttribute("name", name);
        xml.writeAttribute("tests", String.valueOf(cases.size()));
        xml.writeAttribute(
                "failures",
                String.valueOf(
                        cases.stream().filter(one -> one.failure() != null).count()));
        xml.writeAttribute("errors", "0");
        xml.writeAttribute("time", seconds(cases.stream().map(Case::time).reduce(Duration.ZERO, Duration::plus)));
    }

    private static void write(XMLStreamWriter xml, Case one) throws XMLStreamException {
        xml.writeStartElement("testcase");
        xml.writeAttribute("classname", one.flow());
        xml.writeAttribute("name", allowed(one.name()));
        xml.writeAttribute("time", seconds(one.time()));
        if (one.failure() != null) {
            xml.writeStartElement("failure");
            xml.writeAttribute("message", allowed(one.failure()));
            xml.writeCharacters(allowed(one.detail()));
            xml.writeEndElement();
        }
        xml.writeEndElement();
    }

    /** XML 1.0 can't hold these even escaped. */
    private static String allowed(String text) {
        return text.replaceAll("[\\x00-\\x08\\x0B\\x0C\\x0E-\\x1F\\uFFFE\\uFFFF\\p{Cs}]", "?");
    }

    private static String seconds(Duration time) {
        return BigDecimal.valueOf(time.toMillis(), 3).toPlainString();
    }
}
