package dev.sluice.ui.dialogs;

import java.util.function.Consumer;

/**
 * One dialog of the product.
 *
 * @param source the class that makes it
 * @param steps open it, and end with {@link DialogSteps#actsOnce} or {@link DialogSteps#closes}
 */
record DialogRow(String source, String name, Consumer<DialogSteps> steps) {
    @Override
    public String toString() {
        return source + ": " + name;
    }
}
