import { useState } from "react";
import { useLookAlikes } from "../api/glitches";
import { useExploration } from "../explore/exploration";
import { setPicks, usePicks } from "../state/picks";
import { figure } from "../ui/format";
import { Swatch } from "../ui/marks";
import { Refusal } from "../ui/Notice";
import { Thumbnail } from "./Thumbnail";

const SIZES = [12, 24, 48, 96];

/** The glitches nearest to one in latent space, the most alike first. */
export function LookAlikes({ id, enabled }: { id: number; enabled: boolean }) {
  const { run, families } = useExploration();
  const [size, setSize] = useState(SIZES[0]);
  const { data, error } = useLookAlikes(id, run.id, size, enabled);
  const picks = usePicks();
  const ids = [id, ...(data ?? []).map(({ glitch }) => glitch.id)];
  return (
    <section aria-label="Look-alikes">
      <header className="row">
        <h3>Look-alikes</h3>
        <select
          className="field pushed"
          aria-label="How many"
          value={size}
          onChange={(event) => setSize(+event.target.value)}
        >
          {SIZES.map((size) => (
            <option key={size}>{size}</option>
          ))}
        </select>
        <button
          className="button"
          title="Pick them and this glitch, to label together"
          disabled={!data}
          onClick={() => setPicks([...picks, ...ids])}
        >
          Pick all
        </button>
      </header>
      <Refusal error={error} />
      <div className="thumbnails look-alikes">
        {data?.map(({ glitch: { id, label }, distance }) => {
          const colour = families.list.find(({ title }) => title === label)?.colour;
          return (
            <Thumbnail
              key={id}
              id={id}
              run={run.id}
              title={`${label ?? "No label"} · distance ${figure(distance)}`}
            >
              {colour && <Swatch colour={colour} />}
            </Thumbnail>
          );
        }) ??
          (!error &&
            Array.from({ length: size }, (_, at) => (
              <span key={at} className="thumbnail">
                <span className="no-scan" />
              </span>
            )))}
      </div>
    </section>
  );
}
