import type { Node, NodeProps } from "@xyflow/react";
import { createContext, createElement, type KeyboardEvent, type ReactNode, useContext } from "react";
import { BINDING } from "../binding/pills";
import { slotTakes } from "./drag";
import type { Shape } from "./layout";
import type { Card, Gesture, Statuses, Step } from "./scene";

export interface CanvasState {
  editable: boolean;
  selected: string;
  statuses: Statuses;
  dragged: string | null;
  over: string | null;
  send(gesture: Gesture): void;
}

export const State = createContext<CanvasState>({
  editable: false,
  selected: "",
  statuses: {},
  dragged: null,
  over: null,
  send() {},
});

export type ShapeNode = Node<{ shape: Shape }>;

const STATUS_ICONS = { running: "loader-circle", succeeded: "circle-check", failed: "circle-x", stopped: "ban" };

export function Icon({ name }: { name: string }) {
  return createElement("sluice-icon", { name });
}

/** Text with its bindings as pills. */
function Bound({ text }: { text: string }) {
  const parts = text
    .split(BINDING)
    .map((part, at) => (at % 2 ? createElement("span", { className: "pill" }, part) : part));
  return createElement("span", { className: "clip" }, ...parts);
}

function Head({ card, children }: { card: Card; children?: ReactNode }) {
  const trouble = card.problem ?? card.warning;
  return (
    <span className="head">
      <span className="tile">
        <Icon name={card.icon} />
      </span>
      <span className="words">
        <b className="clip">{card.title}</b>
        <Bound text={card.caption} />
      </span>
      {trouble && (
        <span className={card.problem ? "danger" : "warning"} role="img" aria-label={trouble} title={trouble}>
          <Icon name={card.problem ? "circle-alert" : "triangle-alert"} />
        </span>
      )}
      {children}
    </span>
  );
}

/** What every card's button does. */
function useCard(card: Card, ...classes: (string | false)[]) {
  const { selected, send } = useContext(State);
  return {
    className: ["card nopan", ...classes, card.problem ? "has-problem" : card.warning && "has-warning"]
      .filter(Boolean)
      .join(" "),
    "aria-pressed": selected === card.place,
    onClick: () => send({ kind: "select", place: card.place }),
    onKeyDown: (event: KeyboardEvent) => {
      if (event.key === "Delete" || event.key === "Backspace") send({ kind: "remove", place: card.place });
    },
  };
}

function StepCard({ step }: { step: Step }) {
  const { editable, statuses, over, dragged } = useContext(State);
  const { card, facts, tools } = step;
  const status = statuses[step.id];
  const takesTool = tools !== null && dragged?.startsWith("tool:") === true;
  const classes = [
    facts.length > 0 && "large",
    step.disabled && "disabled",
    takesTool && (over === card.place ? "over" : "inviting"),
  ];
  return (
    <button
      type="button"
      {...useCard(card, ...classes)}
      data-node={step.id}
      data-drag={editable ? `move:${card.place}` : undefined}
      data-drag-label={card.title}
      data-takes-tools={tools ? card.place : undefined}
    >
      <Head card={card}>
        {status && (
          <span className={`status ${status}`} role="img" aria-label={status} title={status}>
            <Icon name={STATUS_ICONS[status]} />
          </span>
        )}
      </Head>
      {facts.map((fact, at) => (
        <span className="fact" key={fact.icon}>
          <Icon name={fact.icon} />
          <Bound text={fact.text} />
          {at === 0 && tools && <b>{tools.length === 1 ? "1 tool" : `${tools.length} tools`}</b>}
        </span>
      ))}
      {tools && <span className="port" />}
    </button>
  );
}

function PlainCard({ card, kind }: { card: Card; kind: "start" | "end" | "tool" }) {
  return (
    <button type="button" {...useCard(card, kind)}>
      <Head card={card} />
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

function Slot({ place, lane, open }: { place: string; lane: string; open: boolean }) {
  const { dragged, send } = useContext(State);
  const name = lane ? `Add to ${lane}` : "Add here";
  return (
    <button
      type="button"
      className={`slot nopan${open ? " open" : ""}`}
      hidden={dragged !== null && !slotTakes(dragged, place)}
      aria-label={name}
      title={name}
      data-slot={place}
      onClick={() => send({ kind: "insert", place })}
    >
      <Icon name="plus" />
      {open && name}
    </button>
  );
}

export function ShapeView({ data: { shape } }: NodeProps<ShapeNode>) {
  const { send } = useContext(State);
  switch (shape.kind) {
    case "step":
      return <StepCard step={shape.step} />;
    case "slot":
      return <Slot place={shape.place} lane={shape.lane} open={shape.open} />;
    case "label":
      return <span className="lane-label clip">{shape.text}</span>;
    case "addTool":
      return (
        <button
          type="button"
          className="add-tool nopan"
          data-takes-tools={shape.place}
          onClick={() => send({ kind: "addTool", place: shape.place })}
        >
          <Icon name="plus" />
          Add tool
        </button>
      );
    default:
      return <PlainCard card={shape.card} kind={shape.kind} />;
  }
}
