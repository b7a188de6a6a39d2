import { useState } from "react";
import type { Glitch, Schemas } from "../api/client";
import { scanUrl, useGlitchesNear } from "../api/glitches";
import { inspect } from "../state/navigation";
import { Choice } from "../ui/Choice";
import { figure, glitches, offset, span, utc, withUnit } from "../ui/format";
import { GpsTime } from "../ui/GpsTime";
import { Simulated } from "../ui/marks";
import { Refusal } from "../ui/Notice";

const WINDOWS = [1, 10, 60, 600];

const COVERAGE = {
  analysed: { name: "Analysed", tone: "good", meaning: "This time was searched." },
  pending: {
    name: "Pending",
    tone: "warning",
    meaning: "There is strain at this time, but it has not been searched yet.",
  },
  no_data: {
    name: "No data",
    tone: "",
    meaning: "No strain was analysed at this time, so a glitch cannot be ruled out.",
  },
};

export function TimeAnswer({ asked, onOpen }: { asked: string; onOpen: () => void }) {
  const [window, setWindow] = useState(10);
  const { data, error } = useGlitchesNear(asked, window);
  return (
    <section className="answer stack" aria-label="Glitches near this time">
      <Refusal error={error} />
      {data ? (
        <Found found={data} window={window} onOpen={onOpen} />
      ) : (
        !error && <p className="muted">Looking…</p>
      )}
      {!error && (
        <footer className="row">
          <small>Within</small>
          <Choice
            label="Window"
            options={WINDOWS.map((seconds) => [seconds, `±${span(seconds)}`])}
            value={window}
            onChange={setWindow}
          />
        </footer>
      )}
    </section>
  );
}

function Found(props: { found: Schemas["Answer"]; window: number; onOpen: () => void }) {
  const { found, window, onOpen } = props;
  const { name, tone, meaning } = COVERAGE[found.coverage ?? "no_data"];
  const time = found.gps ?? NaN;
  // "No glitch" is only an answer where something was looked at.
  const tally =
    found.total > 0
      ? `${glitches(found.total)} within ${span(window)}` +
        (found.total > found.items.length ? `; the nearest ${found.items.length} are shown.` : ".")
      : found.coverage === "analysed" && `No glitch was found within ${span(window)}.`;
  return (
    <>
      <header className="row">
        <div>
          <GpsTime time={time} />
          <small>{found.utc && utc(found.utc)}</small>
        </div>
        <span className={`badge pushed ${tone}`}>{name}</span>
      </header>
      <p role="status">
        {meaning} {found.coverage_reason && `Reason: ${found.coverage_reason}. `}
        {tally}
      </p>
      {found.items.length > 0 && (
        <ul className="scrolls">
          {found.items.map((glitch) => (
            <Nearby key={glitch.id} glitch={glitch} time={time} onOpen={onOpen} />
          ))}
        </ul>
      )}
    </>
  );
}

function Nearby({ glitch, time, onOpen }: { glitch: Glitch; time: number; onOpen: () => void }) {
  const family =
    glitch.label ??
    (glitch.suggested_label && `${glitch.suggested_label} (suggested)`) ??
    (glitch.cluster === null ? `Glitch ${glitch.id}` : `Cluster ${glitch.cluster}`);
  const open = () => {
    inspect(glitch.id);
    onOpen();
  };
  return (
    <li>
      <button className="row" onClick={open}>
        <img src={scanUrl(glitch.id, 1)} alt="" loading="lazy" />
        <span className="clipped">
          {family}
          <small>
            {glitch.ifo} · SNR {figure(glitch.snr)} · {withUnit(glitch.frequency, "Hz")}
          </small>
        </span>
        <span className="row pushed">
          {glitch.simulated && <Simulated />}
          <b className="figures">{offset((glitch.time ?? NaN) - time)}</b>
        </span>
      </button>
    </li>
  );
}
