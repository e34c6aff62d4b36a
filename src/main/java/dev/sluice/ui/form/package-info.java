/** Forms that follow from declarations: one editor for each shape of setting, so a new node needs no screen code. */
@NullMarked
package dev.sluice.ui.form;

import org.jspecify.annotations.NullMarked;
