import { useRef, useState, type KeyboardEvent, type PointerEvent, type ReactNode } from "react";
import "./Split.css";

/** A canvas above a panel, with a divider to drag. `initial` is the canvas's share, in percent. */
export function Split({ top, bottom, initial = 55 }: { top: ReactNode; bottom: ReactNode; initial?: number }) {
  const ref = useRef<HTMLDivElement>(null);
  const [share, setShare] = useState(initial);
  const resize = (percent: number) => setShare(Math.min(90, Math.max(10, percent)));

  function drag(event: PointerEvent) {
    const box = ref.current?.getBoundingClientRect();
    if (box && event.currentTarget.hasPointerCapture(event.pointerId))
      resize((100 * (event.clientY - box.top)) / box.height);
  }

  function step(event: KeyboardEvent) {
    const by = { ArrowUp: -5, ArrowDown: 5 }[event.key];
    if (by) resize(share + by);
  }

  return (
    <div
      ref={ref}
      className="split"
      style={{ gridTemplateRows: `minmax(0, ${share}fr) 1px minmax(0, ${100 - share}fr)` }}
    >
      <div className="split-part">{top}</div>
      <div
        role="separator"
        aria-label="Height of the canvas"
        aria-valuenow={Math.round(share)}
        tabIndex={0}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={drag}
        onKeyDown={step}
      />
      <div className="split-part">{bottom}</div>
    </div>
  );
}
