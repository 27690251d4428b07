import { useReactFlow } from "@xyflow/react";
import { useEffect, useEffectEvent, useRef } from "react";
import { boxHeight, type Box, type Drawing } from "./layout.ts";

const margin = 36;
const readable = 0.62;

/** Keeps a drawing in view as it, or the frame around it, changes size, until the user moves it. */
export function useCamera(drawing: Drawing, chosen: Box | undefined) {
  const flow = useReactFlow();
  const frame = useRef<HTMLDivElement>(null);
  const moved = useRef(false);

  /** Centres the drawing. One that is too large at the least zoom shows its first activity. */
  function fit(leastZoom: number) {
    const { clientWidth: width = 0, clientHeight: height = 0 } = frame.current ?? {};
    const whole = Math.min(1, (width - 2 * margin) / drawing.width, (height - 2 * margin) / drawing.height);
    const zoom = Math.max(leastZoom, whole);
    const first = drawing.boxes.toSorted((a, b) => a.x - b.x || a.y - b.y)[0];
    const spare = height - drawing.height * zoom;
    const atFirst = height / 2 - ((first?.y ?? 0) + boxHeight / 2) * zoom;
    const y = spare >= 0 ? spare / 2 : Math.min(margin, Math.max(spare - margin, atFirst));
    void flow.setViewport({ zoom, x: Math.max(margin, (width - drawing.width * zoom) / 2), y });
  }

  function reveal(box: Box) {
    const { clientWidth: width = 0, clientHeight: height = 0 } = frame.current ?? {};
    const { x, y, zoom } = flow.getViewport();
    const [left, top] = [x + box.x * zoom, y + box.y * zoom];
    const boxWidth = Math.min(box.width * zoom, width / 2);
    if (left >= 0 && top >= 0 && left + boxWidth <= width && top + boxHeight * zoom <= height) return;
    void flow.setViewport({ zoom, x: (width - boxWidth) / 2 - box.x * zoom, y: height / 3 - box.y * zoom });
  }

  const revealChosen = useEffectEvent(() => chosen && reveal(chosen));
  const refit = useEffectEvent(() => {
    if (!moved.current) fit(readable);
    revealChosen();
  });
  useEffect(() => {
    const observer = new ResizeObserver(refit);
    if (frame.current && flow.viewportInitialized) observer.observe(frame.current);
    return () => observer.disconnect();
  }, [flow.viewportInitialized, drawing.width, drawing.height]);
  useEffect(() => revealChosen(), [chosen?.id]);

  return {
    frame,
    reveal,
    hold: () => void (moved.current = true),
    showAll: () => fit(0.05),
    zoomBy: (factor: number) => void flow.zoomTo(flow.getZoom() * factor),
  };
}
