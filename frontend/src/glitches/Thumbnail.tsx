import { Check } from "lucide-react";
import { useEffect, useState, type MouseEvent, type ReactNode } from "react";
import { scanUrl } from "../api/glitches";
import { usePlace } from "../state/navigation";
import { choose, togglePick, usePicks } from "../state/picks";
import "./glitches.css";

interface Props {
  id: number;
  run: number;
  duration?: number;
  /** Leave it out of the Tab order, where there is another way to the same glitch. */
  quiet?: boolean;
  /** Wait a moment before asking for the scan, where many may be passed over. */
  patient?: boolean;
  hasScan?: boolean;
  title?: string;
  children?: ReactNode;
}

/** A small scan that opens its glitch in the inspector, or with Ctrl or its tick box picks it. */
export function Thumbnail({
  id,
  run,
  duration = 1,
  quiet,
  patient,
  hasScan = true,
  title,
  children,
}: Props) {
  const picked = usePicks().has(id);
  const [wanted, setWanted] = useState(!patient);
  useEffect(() => {
    const timer = setTimeout(() => setWanted(true), 50);
    return () => clearTimeout(timer);
  }, []);
  const click = (event: MouseEvent) => {
    if ((event.target as Element).closest(".pick")) togglePick(id);
    else choose(id, event);
  };
  const name = `Glitch ${id}${picked ? ", picked" : ""}`;
  return (
    <button
      className="thumbnail"
      aria-pressed={usePlace().glitch === id}
      tabIndex={quiet ? -1 : 0}
      title={title}
      onClick={click}
    >
      {hasScan ? (
        <img
          src={wanted ? scanUrl(id, duration, run) : undefined}
          alt={name}
          loading="lazy"
          fetchPriority="low"
        />
      ) : (
        <span className="no-scan">No scan</span>
      )}
      <span className={picked ? "pick picked" : "pick"}>
        <Check />
      </span>
      {children}
    </button>
  );
}

export function Thumbnails({ ids, ...rest }: { ids: number[] } & Pick<Props, "run" | "quiet">) {
  return (
    <div className="thumbnails">
      {ids.map((id) => (
        <Thumbnail key={id} id={id} {...rest} />
      ))}
    </div>
  );
}
