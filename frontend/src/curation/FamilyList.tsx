import { Tags } from "lucide-react";
import { useMemo } from "react";
import { Entry } from "../clusters/Entry";
import { tally } from "../clusters/groups";
import { useExploration } from "../explore/exploration";
import { BY_FAMILY, passing } from "../selection/filter";
import { chooseFamily } from "../state/filtering";
import { Notice } from "../ui/Notice";
import { FamilyForm } from "./FamilyForm";

export function FamilyList() {
  const { run, cut, families, filters, selection } = useExploration();
  const counts = useMemo(
    () => tally(families, passing(selection.failed, BY_FAMILY)),
    [families, selection],
  );
  if (!cut.families.length) {
    return (
      <Notice icon={<Tags />} title="No families yet">
        <p>
          {run.has_map ? "Name a cluster, or select" : "Select"} some glitches and press L to label
          them.
        </p>
      </Notice>
    );
  }
  const names = filters.family ?? [];
  return (
    <ul className="scrolls">
      {families.list.map((group, at) => {
        const family = cut.families.at(at);
        const chosen = family ? names.includes(family.name) : !!filters.unlabelled;
        return (
          <Entry
            key={group.key}
            group={group}
            passing={counts[at]}
            chosen={chosen}
            aside={
              family &&
              at < 9 && (
                <kbd className="key muted" title={`Press ${at + 1} to give a glitch this label`}>
                  {at + 1}
                </kbd>
              )
            }
            onChoose={(more) => chooseFamily(family?.name, more)}
          >
            {family && chosen && names.length === 1 ? (
              <FamilyForm family={family} />
            ) : (
              family?.notes && <small className="clipped">{family.notes}</small>
            )}
          </Entry>
        );
      })}
    </ul>
  );
}
