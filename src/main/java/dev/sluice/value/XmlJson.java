package dev.sluice.value;

import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Sizes;
import java.io.StringReader;
import java.util.Set;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * XML as JSON. An element is its text or, if it has more, an object: attributes have @ before their names, text is under #text, and
 * children of one name are a list. Names keep their prefixes.
 */
public final class XmlJson {
    /** Each element may be a list and an object. */
    private static final int MAX_DEPTH = Json.MAX_DEPTH / 2 - 10;

    private final XMLStreamReader reader;
    private final Set<String> lists;

    private XmlJson(XMLStreamReader reader, Set<String> lists) {
        this.reader = reader;
        this.lists = lists;
    }

    /** @param lists the elements that are a list also where there is only one */
    public static JsonNode parse(String xml, Set<String> lists) {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        // So nothing is fetched, and no entity expands. The two limits would then only count each &amp; of a long
        // document.
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty("jdk.xml.maxGeneralEntitySizeLimit", "0");
        factory.setProperty("jdk.xml.totalEntitySizeLimit", "0");
        try {
            XMLStreamReader reader =
                    factory.createXMLStreamReader(new StringReader(xml.replaceFirst("^[\\uFEFF\\s]+", "")));
            ObjectNode document = Json.object();
            while (reader.hasNext())
                if (reader.next() == XMLStreamConstants.START_ELEMENT)
                    new XmlJson(reader, lists).addElementTo(document, 0);
            return document;
        } catch (XMLStreamException e) {
            throw Failure.validation("This is not XML%s: %s"
                    .formatted(
                            e.getLocation() == null
                                    ? ""
                                    : " at line " + e.getLocation().getLineNumber(),
                            Texts.shorten(String.valueOf(e.getMessage()).replaceFirst("(?s).*?Message: ", ""), 300)));
        }
    }

    private void addElementTo(ObjectNode parent, int depth) throws XMLStreamException {
        if (depth == MAX_DEPTH) throw Failure.limit("XML can be nested at most %d deep.".formatted(MAX_DEPTH));
        String name = name(reader.getPrefix(), reader.getLocalName());
        JsonNode value = element(depth);
        JsonNode earlier = parent.get(name);
        if (earlier instanceof ArrayNode list) list.add(value);
        else if (earlier != null) parent.putArray(name).add(earlier).add(value);
        else parent.set(name, lists.contains(name) ? Json.array().add(value) : value);
    }

    private JsonNode element(int depth) throws XMLStreamException {
        ObjectNode element = Json.object();
        for (int i = 0; i < reader.getAttributeCount(); i++)
            element.put(
                    "@" + name(reader.getAttributePrefix(i), reader.getAttributeLocalName(i)),
                    kept(reader.getAttributeValue(i)));
        var text = new StringBuilder();
        boolean hasChildren = false;
        for (int event = reader.next(); event != XMLStreamConstants.END_ELEMENT; event = reader.next()) {
            if (reader.isCharacters() || event == XMLStreamConstants.CDATA) text.append(reader.getText());
            if (event == XMLStreamConstants.ENTITY_REFERENCE)
                throw Failure.validation("This XML has the entity &%s;, and only XML's own five are read."
                        .formatted(reader.getLocalName()));
            if (event != XMLStreamConstants.START_ELEMENT) continue;
            hasChildren = true;
            addElementTo(element, depth + 1);
        }
        if (element.isEmpty()) return Json.of(kept(text.toString()));
        Memory.take(Sizes.OBJECT);
        return text.toString().isBlank()
                ? element
                : element.put("#text", kept(hasChildren ? text.toString().strip() : text.toString()));
    }

    private static String kept(String text) {
        Memory.take(Sizes.PROPERTY + Sizes.TEXT + Sizes.characters(text));
        return text;
    }

    private static String name(@Nullable String prefix, String local) {
        return prefix == null || prefix.isEmpty() ? local : prefix + ":" + local;
    }
}
