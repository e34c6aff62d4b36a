import { Background, MiniMap, Panel, ReactFlow, useReactFlow, useViewport, ViewportPortal } from "@xyflow/react";
import { type RefObject, useEffect, useLayoutEffect, useMemo, useRef } from "react";
import { type Box, layout } from "./layout";
import type { Scene } from "./scene";
import { type CanvasState, Icon, type ShapeNode, ShapeView, State } from "./shapes";

const NODE_TYPES = { shape: ShapeView };
const MARGIN = 24;

/** Shows the whole width from the top, at no more than life size and no less than can be read. */
function fitted(boxes: Box[], frame: HTMLElement) {
  const left = Math.min(...boxes.map((box) => box.x));
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  const bottom = Math.max(...boxes.map((box) => box.y + box.height));
  const room = { width: frame.clientWidth - 2 * MARGIN, height: frame.clientHeight - 2 * MARGIN };
  const zoom = Math.max(0.5, Math.min(1, room.width / (right - left), Math.max(0.8, room.height / bottom)));
  return { x: frame.clientWidth / 2 - ((left + right) / 2) * zoom, y: MARGIN, zoom };
}

function Zoom({ fit, moved }: { fit(): void; moved: RefObject<boolean> }) {
  const flow = useReactFlow();
  const zoomBy = (factor: number) => () => {
    moved.current = true;
    flow.zoomTo(flow.getZoom() * factor);
  };
  const button = (name: string, icon: string, press: () => void) => (
    <button type="button" className="icon-button" aria-label={name} title={name} onClick={press}>
      <Icon name={icon} />
    </button>
  );
  return (
    <Panel position="bottom-right" className="zoom">
      {button("Zoom out", "minus", zoomBy(1 / 1.2))}
      <span>{Math.round(useViewport().zoom * 100)}%</span>
      {button("Zoom in", "plus", zoomBy(1.2))}
      {button("Fit to screen", "scan", fit)}
    </Panel>
  );
}

export function View({ scene, state, frame }: { scene: Scene; state: CanvasState; frame: HTMLElement }) {
  const flow = useReactFlow();
  const openSlot = state.dragged?.startsWith("tool:") ? null : state.over;
  const { boxes, lines } = useMemo(() => layout(scene, openSlot), [scene, openSlot]);
  const nodes = useMemo(
    () =>
      boxes.map(
        ({ key, shape, x, y, width, height }): ShapeNode => ({
          id: key,
          type: "shape",
          position: { x, y },
          width,
          height,
          data: { shape },
        }),
      ),
    [boxes],
  );

  // The view follows the flow as it grows, until someone moves it themselves.
  const moved = useRef(false);
  const latest = useRef(boxes);
  const fit = () => {
    moved.current = false;
    flow.setViewport(fitted(latest.current, frame));
  };
  useLayoutEffect(() => {
    latest.current = boxes;
    if (!moved.current && state.dragged === null) fit();
  });
  useEffect(() => {
    const observer = new ResizeObserver(() => moved.current || flow.setViewport(fitted(latest.current, frame)));
    observer.observe(frame);
    return () => observer.disconnect();
  }, [flow, frame]);

  return (
    <State value={state}>
      <ReactFlow
        nodes={nodes}
        nodeTypes={NODE_TYPES}
        defaultViewport={fitted(boxes, frame)}
        minZoom={0.2}
        maxZoom={1.5}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        elementsSelectable={false}
        deleteKeyCode={null}
        panActivationKeyCode={null}
        zoomOnDoubleClick={false}
        attributionPosition="bottom-left"
        panOnScroll
        onMove={(event) => {
          if (event) moved.current = true;
        }}
      >
        <Background gap={20} size={1.5} />
        <ViewportPortal>
          <svg className="lines" aria-hidden="true">
            {(["flow", "back", "tool", "offer"] as const).map((kind) => (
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
          style={{ width: 146, height: 96 }}
          nodeBorderRadius={8}
          nodeClassName={(node) => `map-${node.data.shape.kind}`}
        />
        <Zoom fit={fit} moved={moved} />
      </ReactFlow>
    </State>
  );
}
