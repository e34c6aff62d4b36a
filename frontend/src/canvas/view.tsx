import {
  Background,
  MiniMap,
  type MiniMapNodeProps,
  Panel,
  ReactFlow,
  useReactFlow,
  useViewport,
  ViewportPortal,
  type XYPosition,
} from "@xyflow/react";
import { memo, useCallback, useEffect, useLayoutEffect, useMemo, useRef } from "react";
import { type Box, type Drawing, layout } from "./layout";
import type { Scene } from "./scene";
import { ROLES } from "./scene";
import { Icon, type ShapeNode, ShapeView } from "./shapes";
import { CanvasContext, type CanvasState } from "./state";
import { anchored, fitted, revealing } from "./viewport";

const NODE_TYPES = { shape: ShapeView };

const MAP_SIZE = { width: 146, height: 96 };

function miniMapClass({ data: { shape } }: ShapeNode) {
  if (shape.kind === "slot" || shape.kind === "label" || shape.kind === "addTool") return "";
  return `map-${shape.kind === "step" && shape.step.tools ? "agent" : shape.kind}`;
}

function MiniMapNode({ className, x, y, width, height }: MiniMapNodeProps) {
  return className ? <rect {...{ className, x, y, width, height }} rx={8} /> : null;
}

/** React Flow passes over a node that is the same object as before, and a keystroke changes one in hundreds. */
function useNodes(boxes: Box[]) {
  const known = useRef(new Map<string, ShapeNode>());
  const before = known.current;
  known.current = new Map(
    boxes.map((box) => {
      const { key, shape, x, y, width, height } = box;
      const signature = JSON.stringify(box);
      // With its size and its lack of handles stated, a node needn't be drawn to learn whether it is in view.
      return [
        signature,
        before.get(signature) ?? {
          id: key,
          type: "shape",
          position: { x, y },
          width,
          height,
          handles: [],
          data: { shape },
        },
      ];
    }),
  );
  return [...known.current.values()];
}

function Zoom({ fit }: { fit(): void }) {
  const flow = useReactFlow();
  const { zoom } = useViewport();
  const button = (name: string, icon: string, press: () => void) => (
    <button type="button" className="icon-button" data-repeats="" aria-label={name} title={name} onClick={press}>
      <Icon name={icon} />
    </button>
  );
  return (
    <Panel position="bottom-right" className="zoom">
      {button("Zoom out", "minus", () => flow.zoomTo(zoom / 1.2))}
      <span>{Math.round(zoom * 100)}%</span>
      {button("Zoom in", "plus", () => flow.zoomTo(zoom * 1.2))}
      {button("Fit to screen", "scan", fit)}
    </Panel>
  );
}

/** It doesn't depend on the selection, so selecting draws only the cards that are in view. */
const Diagram = memo(({ drawing: { boxes, lines }, frame }: { drawing: Drawing; frame: HTMLElement }) => {
  const flow = useReactFlow();
  const nodes = useNodes(boxes);
  const centre = useCallback(
    (_: unknown, { x, y }: XYPosition) => flow.setCenter(x, y, { zoom: flow.getZoom() }),
    [flow],
  );
  return (
    <ReactFlow
      nodes={nodes}
      nodeTypes={NODE_TYPES}
      defaultViewport={fitted(boxes, frame)}
      minZoom={0.1}
      maxZoom={1.5}
      nodesDraggable={false}
      nodesConnectable={false}
      nodesFocusable={false}
      elementsSelectable={false}
      deleteKeyCode={null}
      panActivationKeyCode={null}
      zoomOnDoubleClick={false}
      attributionPosition="bottom-left"
      onlyRenderVisibleElements
      panOnScroll
    >
      <Background gap={20} size={1.5} />
      <ViewportPortal>
        <svg className="lines" aria-hidden="true">
          {(["flow", "back", "tool", "offer", ...ROLES] as const).map((kind) => (
            <path
              key={kind}
              className={kind}
              d={lines.flatMap((line) => (line.kind === kind ? line.path : [])).join("")}
            />
          ))}
        </svg>
      </ViewportPortal>
      <MiniMap<ShapeNode>
        pannable
        style={MAP_SIZE}
        nodeClassName={miniMapClass}
        nodeComponent={MiniMapNode}
        onClick={centre}
      />
      <Zoom fit={() => flow.setViewport(fitted(boxes, frame))} />
    </ReactFlow>
  );
});

export function View({ scene, state, frame }: { scene: Scene; state: CanvasState; frame: HTMLElement }) {
  const flow = useReactFlow();
  const ready = flow.viewportInitialized;
  const openSlot = state.dragged?.item.startsWith("tool:") ? null : state.over;
  const drawing = useMemo(() => layout(scene, openSlot), [scene, openSlot]);
  const box = drawing.boxes.find(({ place }) => place === state.selected);

  const last = useRef<{ boxes: Box[]; box?: Box }>({ boxes: [] });
  useLayoutEffect(() => {
    if (!ready || state.dragged) return;
    const before = last.current;
    last.current = { boxes: drawing.boxes, box };
    if (!box || before.box === box) return;
    // A tool is edited with its node, and a node that has moved is not where it was anyway.
    const edited = drawing.boxes.find(({ place }) => place === state.selected.replace(/\/tools\/\d+$/, ""));
    const was = before.boxes.find(({ key, place }) => key === edited?.key && place === edited.place);
    const still = was && edited ? anchored(was, edited, flow.getViewport()) : flow.getViewport();
    const shown = drawing.boxes.filter((other) => other === box || other.place?.startsWith(`${box.place}/tools`));
    flow.setViewport(before.box?.key === box.key && was ? still : revealing(shown, still, frame));
  });

  useEffect(() => {
    let hadSize = frame.clientWidth > 0;
    const observer = new ResizeObserver(() => {
      const { boxes, box } = last.current;
      // A dialog has no size until it is open, and a run's result takes room from under the canvas.
      if (!hadSize && boxes.length > 0) flow.setViewport(fitted(boxes, frame));
      else if (box) flow.setViewport(revealing([box], flow.getViewport(), frame));
      hadSize = frame.clientWidth > 0;
    });
    observer.observe(frame);
    return () => observer.disconnect();
  }, [flow, frame]);

  return (
    <CanvasContext value={state}>
      <Diagram drawing={drawing} frame={frame} />
    </CanvasContext>
  );
}
