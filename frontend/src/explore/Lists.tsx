import { ClusterList } from "../clusters/ClusterList";
import { FamilyList } from "../curation/FamilyList";
import { History } from "../curation/History";
import { go, usePlace } from "../state/navigation";
import { capitalised } from "../ui/format";
import { useExploration } from "./exploration";

const PANELS = { clusters: ClusterList, families: FamilyList, history: History };

/** The left of the page. */
export function Lists() {
  const { run } = useExploration();
  const names = (["clusters", "families", "history"] as const).slice(run.has_map ? 0 : 1);
  const { list } = usePlace();
  const shown = names.includes(list) ? list : names[0];
  const Panel = PANELS[shown];
  return (
    <section className="panel lists" aria-label={capitalised(shown)}>
      <header className="tabs">
        {names.map((name) => (
          <button key={name} aria-pressed={name === shown} onClick={() => go({ list: name })}>
            {capitalised(name)}
          </button>
        ))}
      </header>
      <Panel />
    </section>
  );
}
