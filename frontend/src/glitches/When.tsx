import { utc as utcText } from "../ui/format";
import { GpsTime } from "../ui/GpsTime";

/** Such as 2020-04-07 17:00:00.000 UTC+9. */
const localText = (iso: string) =>
  iso
    .replace("T", " ")
    .replace(/([+-]\d\d):00$/, " UTC$1")
    .replace(/UTC([+-])0/, "UTC$1");

/** A time as GPS seconds to copy, in UTC, and on the detector's own clock. */
export function When({
  gps,
  utc,
  local,
}: {
  gps: number;
  utc: string | null;
  local?: string | null;
}) {
  return (
    <div className="inspector-time">
      <GpsTime key={gps} time={gps} />
      <small>
        {utc && utcText(utc)}
        {local && `\n${localText(local).slice(local.slice(0, 10) === utc?.slice(0, 10) ? 11 : 0)}`}
      </small>
    </div>
  );
}
