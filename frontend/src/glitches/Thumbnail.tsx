import type { ReactNode } from "react";
import { scanUrl } from "../api/glitches";
import { inspect, usePlace } from "../state/navigation";

interface Props {
  id: number;
  run: number;
  duration?: number;
  /** Leave it out of the Tab order, where there is another way to the same glitch. */
  quiet?: boolean;
  children?: ReactNode;
}

/** A small scan that opens its glitch in the inspector. */
export function Thumbnail({ id, run, duration = 1, quiet, children }: Props) {
  return (
    <button
      className="thumbnail"
      aria-pressed={usePlace().glitch === id}
      tabIndex={quiet ? -1 : 0}
      onClick={() => inspect(id)}
    >
      <img src={scanUrl(id, duration, run)} alt={`Glitch ${id}`} loading="lazy" />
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
