import type { MouseEvent } from "react";
import { AccountMenu } from "../account/AccountMenu";
import type { Run } from "../api/client";
import { isActive, useJobs } from "../api/jobs";
import logo from "../logo.svg";
import { TimeSearch } from "../search/TimeSearch";
import { go, openRun, usePlace } from "../state/navigation";
import { formatPlace, VIEWS, type Place } from "../state/place";
import { capitalised, glitches } from "../ui/format";
import { Simulated } from "../ui/marks";
import { Spinner } from "../ui/Notice";
import { ThemeButton } from "./ThemeButton";

export function Header({ runs, run }: { runs: Run[]; run?: Run }) {
  return (
    <header className="header">
      <h1 className="row">
        <img src={logo} alt="" />
        Glitchscope
      </h1>
      <nav className="tabs" aria-label="Views">
        {VIEWS.map((view) => (
          <Tab key={view} view={view} />
        ))}
      </nav>
      <TimeSearch />
      <div className="row pushed">
        {run?.simulated && <Simulated />}
        {run && <RunPicker runs={runs} run={run} />}
        <a className="button quiet" href="/docs" target="_blank" title="The REST API's reference">
          API
        </a>
        <ThemeButton />
        <AccountMenu />
      </div>
    </header>
  );
}

function Tab({ view }: { view: Place["view"] }) {
  const place = usePlace();
  const busy = useJobs({ showsProgress: false }).data?.some(isActive);
  const follow = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return; // a new tab or window
    event.preventDefault();
    go({ view });
  };
  return (
    <a
      href={`/${formatPlace({ ...place, view })}`}
      aria-current={view === place.view ? "page" : undefined}
      onClick={follow}
    >
      {view === "news" ? "What’s new" : capitalised(view)}
      {view === "jobs" && busy && <Spinner />}
    </a>
  );
}

function RunPicker({ runs, run }: { runs: Run[]; run: Run }) {
  return (
    <select
      className="field"
      aria-label="Run"
      value={run.current ? "" : run.id}
      onChange={(event) => openRun(+event.target.value || undefined)}
    >
      {runs.map(({ id, current, glitches: size }) => (
        <option key={id} value={current ? "" : id} title={glitches(size)}>
          Run {id} · {current ? "current" : "earlier"}
        </option>
      ))}
    </select>
  );
}
