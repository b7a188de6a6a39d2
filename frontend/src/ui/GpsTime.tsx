import { Check, Copy, X } from "lucide-react";
import { useEffect, useState } from "react";
import { copyText } from "./clipboard";
import { gps } from "./format";

const ICONS = { ready: <Copy />, copied: <Check />, failed: <X /> };
const SAID = { ready: "", copied: "Copied", failed: "The browser would not copy" };

/** A GPS time that copies with a click. */
export function GpsTime({ time }: { time: number }) {
  const [state, setState] = useState<keyof typeof ICONS>("ready");
  useEffect(() => {
    const timer = setTimeout(() => setState("ready"), 1500);
    return () => clearTimeout(timer);
  }, [state]);
  const copy = () =>
    void copyText(gps(time)).then(
      () => setState("copied"),
      () => setState("failed"),
    );
  return (
    <button className="gps" title="Copy the GPS time" onClick={copy}>
      {gps(time)}
      {ICONS[state]}
      <small aria-live="polite">{SAID[state]}</small>
    </button>
  );
}
