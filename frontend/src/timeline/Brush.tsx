import {
  useEffect,
  useEffectEvent,
  useRef,
  useState,
  type KeyboardEvent,
  type PointerEvent,
  type ReactNode,
} from "react";
import { useExploration } from "../explore/exploration";
import { inset, logPlace, type Box, type Draw } from "../plot/axes";
import { CanvasPlot } from "../plot/CanvasPlot";
import { useInk } from "../plot/ink";
import type { Range } from "../selection/table";
import { go } from "../state/navigation";
import type { Filters } from "../state/place";
import { useSize } from "../ui/size";
import { period, roundStep, snap } from "./clock";
import { shareOf } from "./plots";
import type { Span } from "./span";

/** A drag must be this many pixels long to be a brush, and this tall to take frequencies too. */
const [LONG, TALL] = [3, 24];
/** With more glitches than this, the other views follow a brush only once it is let go. */
const MOST_LIVE = 200_000;

interface Props {
  label: string;
  draw: Draw;
  span: Span;
  /** The frequencies of the plot's height, if that is what it shows. */
  band?: Range;
  /** Both are given pixels from the frame's top left. `onClick` says whether it hit anything. */
  onHover?: (frame: Box, at: { x: number; y: number } | undefined) => void;
  onClick?: (frame: Box, at: { x: number; y: number }, event: PointerEvent) => boolean;
  children?: ReactNode;
}

/** A plot against time, on which a drag selects and the wheel zooms. */
export function Brush({
  label,
  draw,
  span: { timespan, show },
  band,
  onHover,
  onClick,
  children,
}: Props) {
  const { filters, table } = useExploration();
  const holder = useRef<HTMLDivElement>(null);
  const surface = useRef<HTMLDivElement>(null);
  const frame = inset({ x: 0, y: 0, ...useSize(holder) }, useInk());
  const press = useRef<{ x: number; y: number; before: Filters; moves: boolean }>(undefined);
  const [draft, setDraft] = useState<Filters>();
  const { span } = timespan;
  const length = span[1] - span[0];
  const timeAt = (x: number) => span[0] + (x / frame.width) * length;
  const step = roundStep(length / frame.width);
  const { start, end, frequency_min, frequency_max } = { ...filters, ...draft };

  const where = ({ clientX, clientY }: { clientX: number; clientY: number }) => {
    const { left, top } = surface.current!.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };
  const brushTo = ({ x, y }: { x: number; y: number }): Filters => {
    const { before, moves, ...from } = press.current!;
    if (moves) {
      const by = Math.round((timeAt(x) - timeAt(from.x)) / step) * step;
      return { start: +(before.start! + by).toFixed(3), end: +(before.end! + by).toFixed(3) };
    }
    const ordered = (a: number, b: number, most: number) =>
      [Math.min(a, b), Math.max(a, b)].map((at) => Math.max(0, Math.min(most, at)));
    const [start, end] = ordered(from.x, x, frame.width).map((at) => snap(timeAt(at), step));
    const [frequency_max, frequency_min] =
      band && Math.abs(y - from.y) > TALL
        ? ordered(from.y, y, frame.height).map(
            (at) => +(band[1] * (band[0] / band[1]) ** (at / frame.height)).toPrecision(3),
          )
        : [before.frequency_max, before.frequency_min];
    return { start, end: Math.max(end, start + step), frequency_min, frequency_max };
  };

  const down = (event: PointerEvent) => {
    if (event.button !== 0) return;
    const at = where(event);
    const moves = timeAt(at.x) > start! && timeAt(at.x) < end! && end! - start! < 0.9 * length;
    press.current = { ...at, before: filters, moves };
    event.currentTarget.setPointerCapture(event.pointerId);
  };
  const move = (event: PointerEvent) => {
    const at = where(event);
    onHover?.(frame, press.current ? undefined : at);
    if (!press.current || (!draft && Math.abs(at.x - press.current.x) < LONG)) return;
    setDraft(brushTo(at));
    if (table.size <= MOST_LIVE) go(brushTo(at));
  };
  const up = (event: PointerEvent) => {
    if (!press.current) return;
    if (draft) go(brushTo(where(event)));
    else if (!onClick?.(frame, where(event), event) && !press.current.moves)
      go({ start: undefined, end: undefined });
    cancel();
  };
  const cancel = () => {
    press.current = undefined;
    setDraft(undefined);
  };

  const zoom = (factor: number, about: number) =>
    show([about - (about - span[0]) * factor, about + (span[1] - about) * factor]);
  const slide = (by: number) => show([span[0] + by, span[1] + by]);
  const wheel = useEffectEvent((event: WheelEvent) => {
    event.preventDefault();
    const { deltaX, deltaY } = event;
    onHover?.(frame, undefined);
    if (Math.abs(deltaX) > Math.abs(deltaY)) slide((deltaX / frame.width) * length);
    else zoom(Math.exp(deltaY / 400), timeAt(where(event).x));
  });
  useEffect(() => {
    const listening = new AbortController();
    // React's own listener is passive, and could not stop Ctrl and the wheel zooming the page.
    surface.current!.addEventListener("wheel", (event) => wheel(event), {
      signal: listening.signal,
    });
    return () => listening.abort();
  }, []);

  const key = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const brushed = start !== undefined && end !== undefined;
    const middle = brushed ? (start + end) / 2 : span[0] + length / 2;
    const side = event.shiftKey && { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (side && brushed)
      go({ start: start + side * (end - start), end: end + side * (end - start) });
    else if (side) slide((side * length) / 4);
    else if (event.key === "+" || event.key === "=") zoom(0.5, middle);
    else if (event.key === "-") zoom(2, middle);
    else if (event.key === "Home") show();
    else if (event.key === "Enter") go({ start: snap(span[0], step), end: snap(span[1], step) });
    else return;
    event.preventDefault();
  };

  const percent = (share: number) => `${100 * Math.max(0, Math.min(1, share))}%`;
  const height = (frequency?: number) =>
    band && frequency ? logPlace(frequency, band) : undefined;
  const inView = (start ?? -Infinity) < span[1] && (end ?? Infinity) > span[0];
  return (
    <div ref={holder} className="brush-holder">
      <CanvasPlot label={label} draw={draw} />
      <div
        ref={surface}
        className="brush-surface"
        role="application"
        aria-label="Time brush. Plus and minus zoom, Enter selects the time in view, Shift and the arrows move it."
        tabIndex={0}
        style={{ left: frame.x, top: frame.y, width: frame.width, height: frame.height }}
        onPointerDown={down}
        onPointerMove={move}
        onPointerUp={up}
        onPointerCancel={cancel}
        onPointerLeave={() => onHover?.(frame, undefined)}
        onKeyDown={key}
      >
        {(start ?? end) !== undefined && inView && (
          <div
            className="brush"
            style={{
              left: percent(shareOf(start ?? 0, span)),
              right: percent(1 - shareOf(end ?? Infinity, span)),
              bottom: percent(height(frequency_min) ?? 0),
              top: percent(1 - (height(frequency_max) ?? 1)),
            }}
          />
        )}
        {draft && table.size > MOST_LIVE && (
          <small className="brush-period">{period(start, end)}</small>
        )}
        {children}
      </div>
    </div>
  );
}
