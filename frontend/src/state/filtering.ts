/** Choosing clusters and families, from the lists or the names in the cloud. */

import { toggled } from "../ui/keys";
import { currentPlace, go } from "./navigation";

// With no camera in the place, the cloud flies to what is chosen.
const FLY = { camera: undefined, preview: undefined };
const ALONE = {
  ids: undefined,
  lasso: undefined,
  cluster: undefined,
  family: undefined,
  unlabelled: undefined,
};

/** Choose one alone, or with `more` beside the others. Choosing it again lets it go. */
export function chooseCluster(key: number, more = false): void {
  const { cluster, colour } = currentPlace();
  const again = cluster?.length === 1 && cluster[0] === key;
  go({
    ...FLY,
    colour: colour === "family" ? "cluster" : colour,
    ...(more || again ? { cluster: toggled(cluster, key) } : { ...ALONE, cluster: [key] }),
  });
}

/** No name stands for the unlabelled glitches. */
export function chooseFamily(name: string | undefined, more = false): void {
  const { family = [], unlabelled, colour } = currentPlace();
  const before = unlabelled ? [...family, undefined] : family;
  const again = before.length === 1 && before[0] === name;
  const after = more || again ? toggled(before, name) : [name];
  go({
    ...FLY,
    ...(more || again ? {} : ALONE),
    colour: colour === "cluster" ? "family" : colour,
    family: after.filter((each) => each !== undefined),
    unlabelled: after.includes(undefined),
  });
}
