import type { ReactNode } from "react";
import type { Run } from "../api/client";
import type { Cut } from "../api/clusters";
import { useDiagnostics } from "../api/diagnostics";
import type { Grouping } from "../clusters/groups";
import { Waiting } from "../ui/Notice";
import { Agreement } from "./Agreement";
import { ClassTable } from "./ClassTable";
import { LossChart } from "./LossChart";
import { Reconstructions } from "./Reconstructions";
import { Silhouettes } from "./Silhouettes";
import { SweepCharts } from "./SweepCharts";
import "./diagnostics.css";

export function DiagnosticsView({
  run,
  cut,
  grouping,
}: {
  run: Run;
  cut: Cut;
  grouping: Grouping;
}) {
  const query = useDiagnostics(run);
  const { data } = query;
  const { groups } = grouping;
  return (
    <div className="diagnostics scrolls">
      {data ? (
        <>
          <Section
            title="How many clusters?"
            about="Means over 20 seeds of clustering the map, with standard errors. Choose a method and a k to see it in the cloud."
          >
            <SweepCharts sweep={data.sweep} />
          </Section>
          {data.agreement && (
            <Section
              title="Agreement with reference labels"
              about="The imported labels, which training never saw, against the current cut."
            >
              <Agreement agreement={data.agreement} groups={groups} />
            </Section>
          )}
          <Section
            title="Classes"
            about="The current cut. Ranges run from the 5th to the 95th percentile."
          >
            <ClassTable run={run} cut={cut} silhouettes={data.silhouettes} />
          </Section>
          <Section
            title="Silhouettes by cluster"
            about="The current cut. Near 1, a glitch is deep in its cluster on the map; below 0, it is nearer another."
          >
            <Silhouettes silhouettes={data.silhouettes} groups={groups} />
          </Section>
          <Section
            title="Training"
            about="A test loss that climbs away from the training loss means overfitting."
          >
            <LossChart losses={data.losses} />
          </Section>
          <Section
            title="Reconstructions"
            about="What the VAE was given, beside what it gave back."
          >
            <Reconstructions run={run} examples={data.examples} />
          </Section>
        </>
      ) : (
        <Waiting what="the diagnostics" queries={[query]} />
      )}
    </div>
  );
}

function Section({
  title,
  about,
  children,
}: {
  title: string;
  about: string;
  children: ReactNode;
}) {
  return (
    <section className="stack" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <p className="muted">{about}</p>
      </header>
      {children}
    </section>
  );
}
