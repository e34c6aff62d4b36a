import type { Node, NodeProps } from "@xyflow/react";
import { createElement, type ReactNode, useContext, useEffect, useRef } from "react";
import { BINDING } from "../binding/pills";
import { slotAccepts } from "./drag";
import type { Shape } from "./layout";
import type { Card, Role } from "./scene";
import { CanvasContext } from "./state";

export type ShapeNode = Node<{ shape: Shape }>;

const STATUS_ICONS = { running: "loader-circle", succeeded: "circle-check", failed: "circle-x", stopped: "ban" };
const MARK_TONES = { added: "success", removed: "danger", changed: "warning", renamed: "accent", moved: "accent" };
const ROLE_LOOKS: Record<Role, { icon: string; title: string }> = {
  private: { icon: "lock", title: "Private data" },
  outside: { icon: "inbox", title: "Outside text" },
  "way-out": { icon: "send", title: "Ways out" },
};

export function Icon({ name }: { name: string }) {
  return createElement("sluice-icon", { name });
}

/** Text with its bindings as pills. */
function TextWithBindings({ text }: { text: string }) {
  const parts = text
    .split(BINDING)
    .map((part, at) => (at % 2 ? createElement("span", { className: "pill" }, part) : part));
  return createElement("span", { className: "clip" }, ...parts);
}

function Head({ card, children }: { card: Card; children?: ReactNode }) {
  const message = card.problem ?? card.warning;
  return (
    <span className="head">
      <span className="tile">
        <Icon name={card.icon} />
      </span>
      <span className="words">
        <b className="clip">{card.title}</b>
        <TextWithBindings text={card.caption} />
      </span>
      {message && (
        <span className={card.problem ? "danger" : "warning"} role="img" aria-label={message} title={message}>
          <Icon name={card.problem ? "circle-exclamation-point" : "triangle-exclamation-point"} />
        </span>
      )}
      {children}
      {card.mark && <span className={`chip mark ${MARK_TONES[card.mark]}`}>{card.mark}</span>}
    </span>
  );
}

/** The focus follows the selection, unless someone is working elsewhere on the screen. */
function useSelection(place: string | null) {
  const isSelected = useContext(CanvasContext).selected === place;
  const ref = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    const focused = document.activeElement;
    if (isSelected && (focused === document.body || focused?.closest("sluice-canvas")))
      ref.current?.focus({ preventScroll: true });
  }, [isSelected]);
  return { ref, isSelected };
}

/** What every card's button does. Tab stops at one card, and the arrows lead to the rest. */
function useCard(card: Card, ...classes: (string | false)[]) {
  const { selected, send } = useContext(CanvasContext);
  const { ref, isSelected } = useSelection(card.place);
  const severity = card.problem ? "has-problem" : card.warning && "has-warning";
  return {
    ref,
    className: ["card nopan", ...classes, severity, card.mark && `is-${card.mark}`].filter(Boolean).join(" "),
    tabIndex: isSelected || (selected === "" && classes.includes("start")) ? 0 : -1,
    "aria-pressed": isSelected,
    // One Enter selects it, or adds it from the picker, and the next goes to the inspector.
    "data-repeats": "",
    onClick: () => send({ kind: "select", place: card.place }),
  };
}

function StepCard({ step, isRightmost }: Extract<Shape, { kind: "step" }>) {
  const { editable, statuses, pinned, over, dragged } = useContext(CanvasContext);
  const { card, facts, roles, tools } = step;
  const status = statuses[step.id];
  const takesTool = tools !== null && dragged?.item.startsWith("tool:") === true;
  const button = useCard(
    card,
    facts.length > 0 && "large",
    step.disabled && "disabled",
    takesTool && (over === card.place ? "over" : "inviting"),
  );
  const message = card.problem ?? card.warning;
  return (
    <button
      type="button"
      {...button}
      data-node={step.id}
      data-drag={editable ? `move:${card.place}` : undefined}
      data-drag-label={card.title}
      data-needs-loop={step.jumps ? "" : undefined}
      data-takes-tools={tools ? card.place : undefined}
    >
      <Head card={card}>
        {pinned.includes(step.id) && (
          <span className="status pinned" role="img" aria-label="pinned" title="pinned">
            <Icon name="pin" />
          </span>
        )}
        {status && (
          <span className={`status ${status}`} role="img" aria-label={status} title={status}>
            <Icon name={STATUS_ICONS[status]} />
          </span>
        )}
      </Head>
      {facts.map((fact, at) => (
        <span className="fact" key={fact.icon}>
          <Icon name={fact.icon} />
          <TextWithBindings text={fact.text} />
          {at === 0 && tools && <b>{tools.length === 1 ? "1 tool" : `${tools.length} tools`}</b>}
        </span>
      ))}
      {roles.length > 0 && (
        <span className="roles">
          {roles.map(({ role, names }) => (
            <span className={`role ${names ? role : "none"}`} key={role} title={names || undefined}>
              <Icon name={ROLE_LOOKS[role].icon} />
              <b>{ROLE_LOOKS[role].title}</b>
              <span className="clip">{names || "none"}</span>
            </span>
          ))}
        </span>
      )}
      {tools && <span className="port" />}
      {message && isRightmost && !tools && (
        <span className={`callout ${card.problem ? "danger" : "warning"}`} aria-hidden="true">
          <span>{message}</span>
        </span>
      )}
    </button>
  );
}

function PlainCard({ card, kind }: { card: Card; kind: "start" | "end" | "tool" }) {
  return (
    <button type="button" {...useCard(card, kind)}>
      <Head card={card}>
        {card.roles.length > 0 && (
          <span className="role-icons">
            {card.roles.map((role) => (
              <span
                className={role}
                key={role}
                role="img"
                aria-label={ROLE_LOOKS[role].title}
                title={ROLE_LOOKS[role].title}
              >
                <Icon name={ROLE_LOOKS[role].icon} />
              </span>
            ))}
          </span>
        )}
      </Head>
      {card.chips.length > 0 && (
        <span className="chips">
          {card.chips.map((chip) => (
            <span className="chip" key={chip}>
              {chip}
            </span>
          ))}
        </span>
      )}
    </button>
  );
}

function Slot({ place, lane, isOnly, open }: Extract<Shape, { kind: "slot" }>) {
  const { dragged, send } = useContext(CanvasContext);
  const { ref, isSelected } = useSelection(isOnly ? lane.place : null);
  const name = lane.label ? `Add to ${lane.label}` : "Add here";
  return (
    <button
      type="button"
      ref={ref}
      className={`slot nopan${open ? " open" : ""}`}
      hidden={dragged !== null && !slotAccepts(dragged, place, lane.inLoop)}
      tabIndex={isSelected ? 0 : -1}
      aria-current={isSelected}
      aria-label={name}
      title={name}
      data-slot={place}
      onClick={() => send({ kind: "pick", place })}
    >
      <Icon name="plus" />
      {open && name}
    </button>
  );
}

function AddTool({ place }: { place: string }) {
  const { selected, send } = useContext(CanvasContext);
  return (
    <button
      type="button"
      className="add-tool nopan"
      tabIndex={selected === place ? 0 : -1}
      data-takes-tools={place}
      onClick={() => send({ kind: "addTool", place })}
    >
      <Icon name="plus" />
      Add tool
    </button>
  );
}

export function ShapeView({ data: { shape } }: NodeProps<ShapeNode>) {
  switch (shape.kind) {
    case "step":
      return <StepCard {...shape} />;
    case "slot":
      return <Slot {...shape} />;
    case "label":
      return <span className="lane-label clip">{shape.text}</span>;
    case "addTool":
      return <AddTool place={shape.place} />;
    default:
      return <PlainCard card={shape.card} kind={shape.kind} />;
  }
}
