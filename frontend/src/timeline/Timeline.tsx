import { ChevronDown, ChevronUp, ZoomIn, ZoomOut } from "lucide-react";
import type { ReactNode } from "react";
import { useExploration } from "../explore/exploration";
import { go, usePlace } from "../state/navigation";
import { Choice } from "../ui/Choice";
import { GlitchgramPlot } from "./GlitchgramPlot";
import { RatesPlot } from "./RatesPlot";
import { useSpan, type Span } from "./span";
import "./timeline.css";

/** What a plot is given: the time in view, and the bar to put its own controls in. */
export interface PlotProps {
  span: Span;
  bar: (controls?: ReactNode, figure?: ReactNode) => ReactNode;
}

/** The foot of Explore: the selection against time. */
export function Timeline() {
  const { run, filters } = useExploration();
  const { strip } = usePlace();
  const span = useSpan();
  const { start = span.whole[0], end = span.whole[1] } = filters;
  const open = strip !== "none";

  const bar: PlotProps["bar"] = (controls, figure) => (
    <header className="row">
      <Choice
        label="Against time"
        options={[
          ["glitchgram", "Glitchgram"],
          ["rates", "Rates"],
        ]}
        value={open ? strip : undefined}
        onChange={(strip) => go({ strip })}
      />
      {controls}
      <div className="row pushed">
        {open && (
          <>
            <button
              className="button icon"
              title="Zoom to the selected time. Scrolling zooms too."
              disabled={(filters.start ?? filters.end) === undefined}
              onClick={() => span.show([start - (end - start) / 4, end + (end - start) / 4])}
            >
              <ZoomIn />
            </button>
            <button
              className="button icon"
              title="Show the whole run"
              disabled={!span.zoomed}
              onClick={() => span.show()}
            >
              <ZoomOut />
            </button>
          </>
        )}
        {figure}
        <button
          className="button icon"
          title={open ? "Hide the timeline" : "Show the timeline"}
          onClick={() => go({ strip: open ? "none" : "glitchgram" })}
        >
          {open ? <ChevronDown /> : <ChevronUp />}
        </button>
      </div>
    </header>
  );
  return (
    <section className={`timeline ${strip} ${run.has_map ? "" : "roomy"}`} aria-label="Timeline">
      {strip === "glitchgram" && <GlitchgramPlot span={span} bar={bar} />}
      {strip === "rates" && <RatesPlot span={span} bar={bar} />}
      {!open && bar()}
    </section>
  );
}
