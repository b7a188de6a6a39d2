import { useEffect, useRef, type ReactNode } from "react";
import { useExploration } from "../explore/exploration";
import { count, percent } from "../ui/format";
import { adds } from "../ui/keys";
import { Swatch } from "../ui/marks";
import type { Group } from "./groups";
import "./clusters.css";

interface Props {
  group: Group;
  /** How many of its members the other filters let through. */
  passing: number;
  chosen: boolean;
  /** Follows the title. */
  aside?: ReactNode;
  onChoose: (more: boolean) => void;
  children?: ReactNode;
}

/** A cluster or a family in its list. */
export function Entry({ group, passing, chosen, aside, onChoose, children }: Props) {
  const { table } = useExploration();
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (chosen) item.current!.scrollIntoView({ block: "nearest" });
  }, [chosen]);
  const size = group.members.length;
  return (
    <li ref={item} className="entry">
      <button className="row" aria-expanded={chosen} onClick={(event) => onChoose(adds(event))}>
        <Swatch colour={group.colour} />
        <b className="clipped" title={group.title}>
          {group.title}
        </b>
        {aside}
        <span className="pushed figures">{count(passing)}</span>
        <small className="share">
          {passing < size ? `of ${count(size)}` : percent(size / table.size)}
        </small>
      </button>
      {children && <div className="stack">{children}</div>}
    </li>
  );
}
