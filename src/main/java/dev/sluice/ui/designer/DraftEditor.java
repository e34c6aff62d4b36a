package dev.sluice.ui.designer;

import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.McpToolLists;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.connect.McpClient;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Action;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.edit.FlowEdit;
import dev.sluice.flow.edit.Renaming;
import dev.sluice.knowledge.Skills;
import dev.sluice.ui.form.FormDocument;
import dev.sluice.ui.form.FormResources;
import dev.sluice.ui.form.LastRunValues;
import dev.sluice.ui.form.TextConversion;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Failure;
import dev.sluice.value.Names;
import dev.sluice.value.Problem;
import dev.sluice.value.Type;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One person's work on a flow's draft: the document, what is selected, and the undo history. Every edit is saved at once. */
final class DraftEditor implements FormDocument {

    /** How much of the screen has to be drawn again. */
    enum Changed {
        SELECTION,
        VALUE,
        STRUCTURE
    }

    private final Factory services;
    private final UndoStack undo = new UndoStack();
    private Consumer<Changed> listener = _ -> {};
    private BiConsumer<String, String> savedListener = (_, _) -> {};
    private final LastRun lastRun;
    private OpenDraft draft;
    private String selected = "";
    private int action;

    private DraftEditor(Factory services, String flow) {
        this.services = services;
        draft = OpenDraft.load(services, flow);
        lastRun = services.lastRuns().create(stored().id());
    }

    /** The listener is given the place and the text of what was typed, once the browser no longer needs its own copy. */
    void onTyped(BiConsumer<String, String> listener) {
        savedListener = listener;
    }

    LastRun lastRun() {
        return lastRun;
    }

    void onChange(Consumer<Changed> changed) {
        listener = changed;
    }

    StoredFlow stored() {
        return draft.stored();
    }

    CheckedFlow checked() {
        return draft.checked();
    }

    User caller() {
        return services.caller();
    }

    boolean isEditable() {
        return stored().isEditedBy(services.caller());
    }

    Optional<Failure> notSaved() {
        return Optional.ofNullable(draft.notSaved());
    }

    /** The action on the canvas. A flow may have none. */
    Optional<Action> action() {
        return partAt(actionPlace(), Action.class);
    }

    String actionPlace() {
        return "/actions/"
                + Math.clamp(action, 0, Math.max(0, checked().flow().actions().size() - 1));
    }

    /** The place of what the inspector shows, or of something inside that. Empty for nothing. */
    String selected() {
        return selected;
    }

    void select(String place) {
        selectQuietly(place);
        listener.accept(Changed.SELECTION);
    }

    void selectQuietly(String place) {
        selected = place.startsWith("/") ? place : "";
        Matcher within = Pattern.compile("/actions/(\\d{1,6})(/.*)?").matcher(place);
        if (within.matches()) action = Integer.parseInt(within.group(1));
    }

    void edit(FlowEdit edit) {
        rewrite(document -> edit.applyTo(document, checked()));
    }

    /** For a change that is no single {@link FlowEdit}. It is given a copy of the document, and gives the place to select. */
    void rewrite(Function<JsonNode, String> change) {
        JsonNode document = document().deepCopy();
        String place = change.apply(document);
        commit(document, "");
        selectQuietly(place);
        listener.accept(Changed.STRUCTURE);
    }

    @Override
    public void type(String place, TextConversion typing, String text) {
        try {
            if (typing == TextConversion.NAME
                    && Renaming.nameAt(checked(), place).filter(Names::isName).isPresent()) {
                changeValue(new FlowEdit.Rename(place, text.strip()), "");
            } else {
                put(place, typing.read(text));
            }
        } finally {
            if (draft.notSaved() == null) savedListener.accept(place, text);
        }
    }

    @Override
    public void put(String place, @Nullable JsonNode value) {
        changeValue(new FlowEdit.Set(place, value), value != null && value.isValueNode() ? place : "");
    }

    @Override
    public void putNewVariable(String place, Type type, boolean isList) {
        changeValue(new FlowEdit.SetToNewVariable(place, type, isList), "");
    }

    /** For an edit in the inspector, which leaves the selection as it is. */
    private void changeValue(FlowEdit edit, String typedField) {
        commit(edit.apply(checked()).document(), typedField);
        listener.accept(Changed.VALUE);
    }

    private UndoStack.State now() {
        return new UndoStack.State(document(), selected);
    }

    private void commit(JsonNode document, String field) {
        if (!isEditable()) throw Failure.permission("You may look at this flow, but not change it.");
        undo.note(now(), field);
        draft = draft.saving(document, services);
    }

    void retry() {
        draft = draft.saving(document(), services);
        listener.accept(Changed.VALUE);
    }

    /** Takes the draft as it is stored. What was on the screen can be had back with undo. */
    void reload() {
        OpenDraft loaded = OpenDraft.load(services, stored().name());
        // A step back from someone else's draft would take their work with it. Only the one that was refused is kept.
        if (!loaded.checked().document().equals(document()) && loaded.stored().revision() != stored().revision())
            undo.clear();
        if (draft.notSaved() != null) undo.note(now(), "");
        draft = loaded;
        listener.accept(Changed.STRUCTURE);
    }

    /** Throws unless what is on the screen is what is stored, and so what would be run or published. */
    void requireSaved() {
        if (draft.notSaved() != null) throw draft.notSaved();
        if (!draft.isBehind(services)) return;
        reload();
        throw Failure.conflict(
                "The draft was changed elsewhere. The designer now shows it as it stands, so look it over first.");
    }

    boolean canUndo() {
        return undo.canUndo();
    }

    boolean canRedo() {
        return undo.canRedo();
    }

    void undo() {
        undo.undo(now()).ifPresent(this::goTo);
    }

    void redo() {
        undo.redo(now()).ifPresent(this::goTo);
    }

    private void goTo(UndoStack.State moment) {
        draft = draft.saving(moment.document(), services);
        selectQuietly(moment.selected());
        listener.accept(Changed.STRUCTURE);
    }

    @Override
    public String message(Problem problem) {
        return checked().places().message(problem);
    }

    @Override
    public JsonNode document() {
        return checked().document();
    }

    @Override
    public List<Problem> problems() {
        return checked().problems();
    }

    @Override
    public List<Problem> warnings() {
        return checked().warnings();
    }

    @Override
    public Supplier<Optional<LastRunValues>> lastRunValuesAt(String place) {
        return isEditable() ? lastRun.at(checked(), place) : Optional::empty;
    }

    @Override
    public FormResources resources() {
        return new DraftResources(services, this);
    }

    @Override
    public Schema schema() {
        return services.catalog().snapshot().schema();
    }

    @Override
    public Optional<Check> checkAt(String place) {
        return checked().at(place);
    }

    @Override
    public <T> Optional<T> partAt(String place, Class<T> type) {
        return checked().partAt(place, type);
    }

    @SpringComponent
    record Factory(
            CurrentUser currentUser,
            Catalog catalog,
            Users users,
            Drafts drafts,
            Skills skills,
            McpClient mcp,
            McpToolLists mcpTools,
            TimeZones zones,
            LastRun.Factory lastRuns)
            implements ScreenServices {
        DraftEditor create(String flow) {
            return new DraftEditor(this, flow);
        }
    }
}
