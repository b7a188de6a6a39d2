import { CircleCheck, Sparkles } from "lucide-react";
import type { Run, Schemas } from "../api/client";
import { DURATIONS } from "../api/glitches";
import { useNews } from "../api/news";
import { explore, go, useParameter } from "../state/navigation";
import { count, glitches, plural } from "../ui/format";
import { Simulated } from "../ui/marks";
import { AddDataButton, NoRun } from "../ui/NoRun";
import { Notice, Waiting } from "../ui/Notice";
import { DurationChoice, ScanStrip } from "../ui/ScanStrip";
import { CandidateCard } from "./CandidateCard";
import { RateChanges } from "./RateChanges";
import "./news.css";

export function NewsView({ runs, run }: { runs: Run[]; run?: Run }) {
  if (!run) {
    return (
      <NoRun icon={<Sparkles />} others={runs.length > 0}>
        As data is added to a run, the families that it has not seen before come up here.
      </NoRun>
    );
  }
  return (
    <>
      <Unfamiliar run={run} />
      <RateChanges key={run.id} run={run} />
    </>
  );
}

function Unfamiliar({ run }: { run: Run }) {
  const news = useNews(run);
  if (!news.data) return <Waiting what="what is new" queries={[news]} />;
  if (!run.has_map) {
    return (
      <Notice icon={<Sparkles />} title={`Run ${run.id} has learnt no families`}>
        <p>{run.note} Add data, then retrain, and it will know what is unfamiliar.</p>
        <AddDataButton />
      </Notice>
    );
  }
  if (!news.data.placed) {
    return (
      <Notice icon={<Sparkles />} title={`Nothing has arrived since run ${run.id} was learnt`}>
        <p>
          New glitches are placed in the cloud without retraining. Those that resemble each other,
          and nothing known, come up here as candidate families.
        </p>
        <AddDataButton />
      </Notice>
    );
  }
  return <Findings run={run} news={news.data} />;
}

function Findings({ run, news }: { run: Run; news: Schemas["News"] & { revision: number } }) {
  const [seconds, setSeconds] = useParameter("news.seconds");
  const duration = DURATIONS.find((each) => String(each) === seconds) ?? 1;
  const { candidates, strays, placed, unfamiliar } = news;
  return (
    <div className="cards scrolls news">
      <header className="row">
        <div>
          <h2 className="row">
            {candidates.length
              ? plural(candidates.length, "candidate family", "candidate families")
              : "No candidate family"}
            {run.simulated && <Simulated />}
          </h2>
          <p className="muted">
            {glitches(placed)} placed since run {run.id} was learnt, and {count(unfamiliar)} fit in
            no cluster.
          </p>
        </div>
        {(candidates.length > 0 || strays.length > 0) && (
          <div className="pushed">
            <DurationChoice value={duration} onChange={(next) => setSeconds(String(next))} />
          </div>
        )}
      </header>
      {!candidates.length && (
        <p className="callout good">
          <CircleCheck /> No unfamiliar glitches resemble each other enough to be a family. This
          page updates as more data arrives.
        </p>
      )}
      {candidates.map((candidate, rank) => (
        <CandidateCard
          // Its first member stays as later ones join it, and so does a half-typed name.
          key={`${run.id}-${candidate.members[0]}`}
          {...{ run, candidate, duration }}
          number={rank + 1}
          revision={news.revision}
        />
      ))}
      {candidates.some(({ name }) => name) && (
        <div className="row muted">
          A named family is suggested for new glitches at once. Retraining can give it a cluster.
          <button className="button pushed" onClick={() => go({ view: "runs" })}>
            Retrain
          </button>
        </div>
      )}
      {strays.length > 0 && (
        <section className="card stack strays" aria-label="Strays">
          <header className="row">
            <div>
              <h3>Strays</h3>
              <p className="muted">
                Unfamiliar, unlabelled and in no candidate, the strangest first.
              </p>
            </div>
            <button className="button pushed" onClick={() => explore({ ids: strays })}>
              Explore
            </button>
          </header>
          <ScanStrip
            ids={strays}
            run={run.id}
            duration={duration}
            onPick={(glitch) => explore({ ids: strays, glitch })}
          />
        </section>
      )}
    </div>
  );
}
