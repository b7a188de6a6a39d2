import type { Schemas } from "../api/client";
import { OUTLIERS, type Group } from "../clusters/groups";
import { count, score } from "../ui/format";
import { Fact, Swatch } from "../ui/marks";

interface Props {
  agreement: Schemas["Agreement"];
  groups: Map<number, Group>;
}

/** The scores, and the confusion table with each cell shaded by its share of its class. */
export function Agreement({ agreement, groups }: Props) {
  const { classes, clusters, counts, f1 } = agreement;
  return (
    <>
      <dl className="facts scores">
        <Fact name="ARI" hint="Adjusted Rand index">
          {score(agreement.ari)}
        </Fact>
        <Fact name="NMI" hint="Normalised mutual information">
          {score(agreement.nmi)}
        </Fact>
        <Fact name="Macro-F1" hint="With classes and clusters paired one to one">
          {score(agreement.macro_f1)}
        </Fact>
      </dl>
      <div className="wide" tabIndex={0}>
        <table className="table confusion" aria-label="Confusion table">
          <thead>
            <tr>
              <th>Reference label</th>
              {clusters.map((id) => {
                const group = groups.get(id ?? OUTLIERS);
                return (
                  <th key={id} className="clipped" title={group?.title}>
                    {group && <Swatch colour={group.colour} />} {group?.label}
                  </th>
                );
              })}
              <th>F1</th>
            </tr>
          </thead>
          <tbody>
            {classes.map((name, row) => {
              const total = counts[row].reduce((sum, found) => sum + found);
              const shade = (found: number) =>
                `color-mix(in srgb, var(--accent) ${(40 * found) / total}%, transparent)`;
              return (
                <tr key={name}>
                  <th scope="row" className="clipped">
                    {name}
                  </th>
                  {counts[row].map((found, column) => (
                    <td key={column} style={{ background: shade(found) }}>
                      {found ? count(found) : <span className="muted">·</span>}
                    </td>
                  ))}
                  <td>{score(f1[row])}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
    </>
  );
}
