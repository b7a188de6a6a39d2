import { useRef, useState, type FormEvent } from "react";
import { VIEWER_NOTE } from "../account/identity";
import type { Cluster } from "../api/client";
import { nameCluster } from "../api/clusters";
import { useEdit } from "../api/edits";
import { Replacing, useLabelsAmong } from "../curation/Replacing";
import { FamilyInput } from "../ui/FamilyInput";
import { count } from "../ui/format";
import { enter, useKeys } from "../ui/keys";
import { Refusal } from "../ui/Notice";

export function NameForm({ cluster, members }: { cluster: Cluster; members: Uint32Array }) {
  const { allowed, busy, error, apply } = useEdit({ quiet: true });
  const [draft, setDraft] = useState<string>();
  const [keep, setKeep] = useState(false);
  const input = useRef<HTMLInputElement>(null);
  const name = draft ?? cluster.name ?? "";
  const labels = useLabelsAmong(members, name);
  useKeys({ n: () => enter(input.current) });
  if (!allowed) return <small>{VIEWER_NOTE}</small>;

  const keeping = keep && labels.canKeep;
  const changes = name.trim()
    ? labels.unlabelled + (keeping ? 0 : labels.replaced)
    : draft !== undefined && labels.replaced;
  const save = async (name: string, keep: boolean) => {
    if (!(await apply(nameCluster(cluster.id, name, keep)))) return;
    setDraft(undefined);
    input.current?.blur(); // so that the next key, such as Ctrl+Z, is the page's
  };
  const submit = (event: FormEvent) => {
    event.preventDefault();
    void save(name, keeping);
  };
  const offers = cluster.offers.filter(
    (offer) => offer.glitches < cluster.size && labels.unlabelled,
  );
  return (
    <>
      <form className="row" onSubmit={submit}>
        <FamilyInput
          ref={input}
          aria-label="Family name"
          placeholder="Name this family"
          value={name}
          onChange={(event) => setDraft(event.target.value)}
          onKeyDown={({ key, currentTarget }) => {
            if (key !== "Escape") return;
            setDraft(undefined);
            currentTarget.blur();
          }}
        />
        <button
          className={changes && draft !== undefined ? "button primary" : "button"}
          disabled={!changes || busy}
        >
          Save
        </button>
      </form>
      {(name.trim() || draft !== undefined) && (
        <Replacing labels={labels} keep={keep} onChange={setKeep} />
      )}
      {offers.length > 0 && draft === undefined && (
        <section aria-label="Names among its members">
          <small>Give its {count(labels.unlabelled)} unlabelled a name that others have</small>
          <div className="offers">
            {offers.map(({ name, glitches }) => (
              <button
                key={name}
                className="button chip"
                disabled={busy}
                onClick={() => void save(name, true)}
              >
                <span className="clipped">{name}</span>
                <small>{count(glitches)}</small>
              </button>
            ))}
          </div>
        </section>
      )}
      <Refusal error={error} />
    </>
  );
}
