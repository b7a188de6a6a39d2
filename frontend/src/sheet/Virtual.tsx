import {
  useLayoutEffect,
  useEffectEvent,
  useRef,
  useState,
  type KeyboardEvent,
  type ReactNode,
} from "react";
import { useExploration } from "../explore/exploration";
import { rowOf } from "../selection/table";
import { inspect, usePlace } from "../state/navigation";
import { useSize } from "../ui/size";
import "./sheet.css";

/** Browsers cap an element's height, so past this the scroll bar stands for more than it shows. */
const TALLEST = 8e6;

export interface Layout {
  columns: number;
  lineHeight: number;
}

interface Props {
  label: string;
  layout: (width: number) => Layout;
  /** Given the rows in view. */
  children: (rows: number[], layout: Layout) => ReactNode;
}

/** The selection in lines, of which only those in view exist. It follows the inspected glitch. */
export function Virtual({ label, layout, children }: Props) {
  const { table, order, sort, filters } = useExploration();
  const scroller = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(scroller);
  const [scrolled, setScrolled] = useState(0);
  const { columns, lineHeight } = layout(width);
  const whole = Math.ceil(order.length / columns) * lineHeight;
  const tall = Math.min(whole, TALLEST);
  const stretch = whole > tall ? (whole - height) / (tall - height) : 1;
  const top = Math.min(scrolled, Math.max(0, tall - height));
  const first = Math.max(0, Math.floor((top * stretch) / lineHeight) - 1);
  const last = height && Math.ceil((top * stretch + height) / lineHeight) + 1;

  const { glitch, lasso, ids } = usePlace();
  const placeOf = () => order.indexOf(rowOf(table, glitch) ?? -1);
  const reveal = useEffectEvent(() => {
    const line = Math.floor(placeOf() / columns) * lineHeight;
    const own = scroller.current!;
    if (line < 0 || !height) return;
    const wanted = Math.min(line, Math.max(own.scrollTop * stretch, line + lineHeight - height));
    own.scrollTop = wanted / stretch;
  });
  useLayoutEffect(() => void (scroller.current!.scrollTop = 0), [filters, lasso, ids, sort]);
  useLayoutEffect(() => reveal(), [glitch, height, sort]);

  const step = (event: KeyboardEvent) => {
    const by = { ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (event.key.startsWith("Arrow")) scroller.current!.focus(); // the cell that had it may go
    if (!by || event.altKey || event.metaKey) return;
    event.preventDefault();
    const row = order[placeOf() < 0 ? 0 : placeOf() + by];
    if (row !== undefined) inspect(table.id[row]);
  };
  return (
    <div
      ref={scroller}
      className="virtual scrolls"
      role="group"
      aria-label={label}
      tabIndex={0}
      onScroll={(event) => setScrolled(event.currentTarget.scrollTop)}
      onKeyDown={step}
    >
      <div style={{ height: tall }}>
        <div style={{ top: top * (1 - stretch) + first * lineHeight }}>
          {children([...order.subarray(first * columns, last * columns)], { columns, lineHeight })}
        </div>
      </div>
    </div>
  );
}
