import { useState } from "react";
import type { Schemas } from "../api/client";
import { scanUrl, useGlitchesNear } from "../api/glitches";
import { When } from "../glitches/When";
import { go, inspect, UNFILTERED, currentPlace } from "../state/navigation";
import type { Place } from "../state/place";
import { Choice } from "../ui/Choice";
import { figure, glitches, offset, percent, span, withUnit } from "../ui/format";
import { Fact, Simulated } from "../ui/marks";
import { Refusal } from "../ui/Notice";

const WINDOWS = [0.1, 1, 10, 60, 600];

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
  const { detectors } = found;
  const time = found.gps ?? NaN;
  // "No glitch" is only an answer where something was looked at.
  const tally =
    found.total > 0
      ? `${glitches(found.total)} within ${span(window)}` +
        (found.total > found.items.length ? `; the nearest ${found.items.length} are shown.` : ".")
      : found.coverage === "analysed" && `No glitch was found within ${span(window)}.`;
  return (
    <>
      <When
        gps={time}
        utc={found.utc}
        local={detectors.length === 1 ? detectors[0].local_time : null}
      />
      <p role="status">
        <span className={`badge ${tone}`}>{name}</span> {meaning}{" "}
        {found.coverage_reason && `Reason: ${found.coverage_reason}. `}
        {tally}
      </p>
      {detectors.length > 1 && <Detectors detectors={detectors} />}
      {found.items.length > 0 && (
        <ul className="scrolls">
          {found.items.map((glitch) => (
            <Nearby key={glitch.id} glitch={glitch} onOpen={onOpen} />
          ))}
        </ul>
      )}
      <Chance found={found} window={window} />
      <Actions found={found} window={window} onOpen={onOpen} />
    </>
  );
}

function Detectors({ detectors }: { detectors: Schemas["DetectorAnswer"][] }) {
  return (
    <table className="table">
      <thead>
        <tr>
          <th>Detector</th>
          <th>At this time</th>
          <th>Per hour</th>
          <th>By accident</th>
        </tr>
      </thead>
      <tbody>
        {detectors.map(({ ifo, coverage, coverage_reason, rate_per_hour, chance }) => (
          <tr key={ifo}>
            <th scope="row">{ifo}</th>
            <td title={coverage_reason ?? undefined}>{COVERAGE[coverage].name}</td>
            <td>{figure(rate_per_hour)}</td>
            <td>{odds(chance)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** Never a flat 100%, which a Poisson process does not give. */
const odds = (chance: number | null) =>
  chance !== null && chance > 0.99 ? "over 99%" : percent(chance);

function Chance({ found, window }: { found: Schemas["Answer"]; window: number }) {
  const { rate_per_hour: rate, chance, chance_of_nearest: nearest, total } = found;
  if (rate === null && !total) return null;
  return (
    <div className="chance stack">
      {rate !== null && (
        <dl className="facts">
          <Fact name="Local rate" hint="Per analysed hour, within half an hour either side">
            {figure(rate)} per hour
          </Fact>
          <Fact
            name={`Chance in ±${span(window)}`}
            hint="Of one or more glitches in the window by accident, at that rate"
          >
            {odds(chance)}
          </Fact>
          {nearest !== null && (
            <Fact
              name="Chance of one as near"
              hint="Of a glitch as close as the nearest by accident"
            >
              {odds(nearest)}
            </Fact>
          )}
        </dl>
      )}
      {total > 0 && (
        <small>
          A match does not show that a candidate is noise: it may be an accident, and a loud signal
          is found and listed here as a glitch is.
        </small>
      )}
    </div>
  );
}

function Actions({ found, window, onOpen }: Parameters<typeof Found>[0]) {
  const time = found.gps ?? NaN;
  // A reason means that there is strain, though it was not searched.
  const withStrain = found.detectors.filter(
    (own) => own.coverage !== "no_data" || own.coverage_reason,
  );
  const open = (change: Partial<Place>) => () => {
    go({ view: "explore", ...change });
    onOpen();
  };
  const reach = Math.max(4 * window, 60);
  const own = {
    ...currentPlace().own,
    "explore.span": `${Math.max(0, time - reach)}_${time + reach}`,
  };
  if (!withStrain.length && !found.total) return null;
  return (
    <div className="row wraps">
      {withStrain.map(({ ifo }) => (
        <button
          key={ifo}
          className="button"
          onClick={open({ at: time, at_ifo: ifo, glitch: undefined })}
        >
          Scan {found.detectors.length > 1 && `${ifo} at `}this time
        </button>
      ))}
      {found.total > 0 && (
        <button
          className="button"
          onClick={open({ ...UNFILTERED, start: time - window, end: time + window, own })}
        >
          Select these in Explore
        </button>
      )}
    </div>
  );
}

function Nearby({ glitch, onOpen }: { glitch: Schemas["NearbyGlitch"]; onOpen: () => void }) {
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
        {!glitch.no_scan && <img src={scanUrl(glitch.id, 1)} alt="" loading="lazy" />}
        <span className="clipped">
          {family}
          <small>
            {glitch.ifo} · SNR {figure(glitch.snr)} · {withUnit(glitch.frequency, "Hz")}
          </small>
        </span>
        <span className="row pushed">
          {glitch.injection && <span className="badge bad">Injection</span>}
          {glitch.simulated && <Simulated />}
          <b className="figures">{offset(glitch.offset ?? 0)}</b>
        </span>
      </button>
    </li>
  );
}
