import { SquareCheck, X } from "lucide-react";
import { go, UNFILTERED, usePlace } from "../state/navigation";
import { usePicks } from "../state/picks";
import { count } from "../ui/format";
import { Swatch } from "../ui/marks";
import { useExploration } from "./exploration";

/** Each filter in force, which a click lifts, and the glitches picked by hand. */
export function Chips() {
  const { conditions, selection } = useExploration();
  const { picks } = usePlace();
  const picked = usePicks().size;
  if (!conditions.length && !picked) return null;
  return (
    <div className="chips" role="group" aria-label="Filters in force">
      {conditions.map(({ text, colour, lift }, at) => (
        <button key={at} className="button chip" title={`Remove: ${text}`} onClick={() => go(lift)}>
          {colour && <Swatch colour={colour} />}
          <span className="clipped">{text}</span>
          <X />
        </button>
      ))}
      {conditions.length > 1 && (
        <button className="button chip bare" onClick={() => go(UNFILTERED)}>
          Clear all
        </button>
      )}
      {!selection.rows.length && <span className="badge warning">No glitch passes</span>}
      {picked > 0 && (
        <>
          <button
            className="button chip picked"
            title="Drop the picks"
            onClick={() => go({ picks: undefined })}
          >
            <SquareCheck /> {count(picked)} picked <X />
          </button>
          <button
            className="button chip bare"
            onClick={() => go({ ...UNFILTERED, ids: picks, picks: undefined })}
          >
            Show only these
          </button>
        </>
      )}
    </div>
  );
}
