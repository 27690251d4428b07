import { useReactFlow } from "@xyflow/react";
import { useEffect, useEffectEvent, useRef } from "react";
import { boxHeight, type Box, type Drawing } from "./layout.ts";

const margin = 36;
const readable = 0.75;

/** The least shift that brings a stretch into view, or its start if it does not fit. */
function shiftIntoView(start: number, length: number, room: number) {
  if (start >= 0 && start + length <= room) return 0;
  return Math.max(margin - start, Math.min(0, room - margin - start - length));
}

/** Keeps a drawing in view as it, or the frame around it, changes size, until the user moves it. */
export function useCamera(drawing: Drawing, chosen: Box | undefined) {
  const flow = useReactFlow();
  const frame = useRef<HTMLDivElement>(null);
  const moved = useRef(false);
  const pinned = useRef<Box>(undefined);

  function zoomForWhole() {
    const { clientWidth: width = 0, clientHeight: height = 0 } = frame.current ?? {};
    return Math.min(1, (width - 2 * margin) / drawing.width, (height - 2 * margin) / drawing.height);
  }

  /** Centres the drawing. One that is too large at the least zoom shows its first activity. */
  function fit(leastZoom: number) {
    const { clientWidth: width = 0, clientHeight: height = 0 } = frame.current ?? {};
    const zoom = Math.max(leastZoom, zoomForWhole());
    const first = drawing.boxes.toSorted((a, b) => a.x - b.x || a.y - b.y)[0];
    const spare = height - drawing.height * zoom;
    const atFirst = height / 2 - ((first?.y ?? 0) + boxHeight / 2) * zoom;
    const y = spare >= 2 * margin ? spare / 2 : Math.min(margin, Math.max(spare - margin, atFirst));
    void flow.setViewport({ zoom, x: Math.max(margin, (width - drawing.width * zoom) / 2), y });
  }

  function reveal(box: Box) {
    const { clientWidth: width = 0, clientHeight: height = 0 } = frame.current ?? {};
    const { x, y, zoom } = flow.getViewport();
    const dx = shiftIntoView(x + box.x * zoom, box.width * zoom, width);
    const dy = shiftIntoView(y + box.y * zoom, box.height * zoom, height);
    if (dx || dy) void flow.setViewport({ zoom, x: x + dx, y: y + dy });
  }

  const revealChosen = useEffectEvent(() => chosen && reveal(chosen));
  const refit = useEffectEvent(() => {
    const before = pinned.current;
    const after = drawing.boxes.find(({ id }) => id === before?.id);
    pinned.current = undefined;
    if (before && after && (moved.current || zoomForWhole() < readable)) {
      const { x, y, zoom } = flow.getViewport();
      void flow.setViewport({ zoom, x: x + (before.x - after.x) * zoom, y: y + (before.y - after.y) * zoom });
      return;
    }
    if (!moved.current) fit(readable);
    revealChosen();
  });
  useEffect(() => {
    const observer = new ResizeObserver(refit);
    if (frame.current && flow.viewportInitialized) observer.observe(frame.current);
    return () => observer.disconnect();
  }, [flow.viewportInitialized, drawing]);
  useEffect(() => revealChosen(), [chosen?.id]);

  function hold() {
    moved.current = true;
  }

  return {
    frame,
    reveal,
    hold,
    /** Keeps a container under the pointer while it opens or closes. */
    pin: (box: Box) => void (pinned.current = box),
    showAll() {
      hold();
      fit(0.05);
    },
    zoomBy(factor: number) {
      hold();
      void flow.zoomTo(flow.getZoom() * factor);
    },
  };
}
