import { EyeOff, Focus, House, Lasso } from "lucide-react";
import type { RefObject } from "react";
import { useExploration } from "../explore/exploration";
import type { Colouring } from "../plot/colouring";
import { FigureButton } from "../plot/FigureButton";
import { RampKey } from "../plot/RampKey";
import { hasAny } from "../selection/table";
import { go, usePlace } from "../state/navigation";
import type { Place } from "../state/place";
import { Choice } from "../ui/Choice";
import { useKeys } from "../ui/keys";
import { Swatch } from "../ui/marks";
import type { CloudRenderer } from "./renderer";

const COLOURS: Record<Place["colour"], string> = {
  cluster: "cluster",
  family: "family",
  snr: "SNR",
  frequency: "frequency",
  time: "time",
  novelty: "novelty",
  witness: "witness",
};

interface Props {
  rendererRef: RefObject<CloudRenderer | null>;
  colouring: Colouring;
  note: string | false;
  lassoTool: boolean;
  setLassoTool: (on: boolean) => void;
}

export function CloudControls({ rendererRef, colouring, note, lassoTool, setLassoTool }: Props) {
  const { table, provenance, conditions } = useExploration();
  const { colour, projection, others } = usePlace();
  const groups = [...colouring.grouping.groups.values()];
  const filtered = conditions.length > 0;
  const isolate = () => go({ others: others === "hidden" ? "dimmed" : "hidden" });
  const fly = () => rendererRef.current!.flyToSelection();
  useKeys({ s: () => setLassoTool(!lassoTool), i: isolate, f: fly });
  const known = (name: string) =>
    (name !== "snr" && name !== "frequency" && name !== "time") || hasAny(table[name]);

  return (
    <>
      <div className="cloud-tools" role="group" aria-label="Tools of the cloud">
        <button
          className="button icon"
          title="Lasso (S, or Shift and drag). Ctrl adds, Alt takes away."
          aria-pressed={lassoTool}
          onClick={() => setLassoTool(!lassoTool)}
        >
          <Lasso />
        </button>
        <button
          className="button icon"
          title="Isolate the selection (I)"
          aria-pressed={others === "hidden"}
          onClick={isolate}
        >
          <EyeOff />
        </button>
        <button
          className="button icon"
          title="Fly to the selection (F)"
          disabled={!filtered}
          onClick={fly}
        >
          <Focus />
        </button>
        <button
          className="button icon"
          title="Reset the view"
          onClick={() => rendererRef.current!.resetView()}
        >
          <House />
        </button>
        <FigureButton
          what="the cloud"
          figure={() => ({
            ...provenance,
            title: `Glitch map by ${COLOURS[colour]}`,
            width: 900,
            height: 640,
            ramp: colouring.ramp,
            groups: colouring.ramp ? undefined : groups,
            draw: (context, box, ink) => rendererRef.current!.drawFigure(context, box, ink),
          })}
        />
      </div>
      {colour === "witness" && !note && (
        <ul className="cloud-key scrolls" aria-label="Witness channels" tabIndex={0}>
          {groups.map(({ key, title, colour }) => (
            <li key={key} className="row" title={title}>
              <Swatch colour={colour} />
              <span className="clipped">{title}</span>
            </li>
          ))}
        </ul>
      )}
      <div className="cloud-footer row">
        <select
          className="field"
          aria-label="Colour by"
          value={colour}
          onChange={(event) => go({ colour: event.target.value as Place["colour"] })}
        >
          {Object.entries(COLOURS).map(
            ([name, text]) =>
              known(name) && (
                <option key={name} value={name}>
                  Colour by {text}
                </option>
              ),
          )}
        </select>
        {colouring.ramp ? (
          <RampKey ramp={colouring.ramp} />
        ) : (
          <small className="clipped">
            {note ||
              (lassoTool
                ? "Draw round glitches · Ctrl adds · Alt takes away"
                : `Drag to ${projection === "2d" ? "pan" : "turn"} · scroll to zoom · Shift-drag to lasso`)}
          </small>
        )}
        <Choice
          label="Projection"
          options={[
            ["3d", "3D"],
            ["2d", "2D"],
          ]}
          value={projection}
          onChange={(projection) => go({ projection })}
        />
      </div>
    </>
  );
}
