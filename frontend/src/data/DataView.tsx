import { Download, FolderInput, Lock, Radar, Tags } from "lucide-react";
import { useCanEdit, VIEWER_NOTE } from "../account/identity";
import type { Run } from "../api/client";
import { ExportForm } from "../exports/ExportForm";
import { useParameter } from "../state/navigation";
import { NoRun } from "../ui/NoRun";
import { Notice } from "../ui/Notice";
import { AddData } from "./AddData";
import { ImportHveto, ImportLabels } from "./Imports";
import "./data.css";

const TASKS = [
  { name: "add", title: "Add data", icon: <FolderInput /> },
  { name: "labels", title: "Import labels", icon: <Tags /> },
  { name: "hveto", title: "Import from hveto", icon: <Radar /> },
  { name: "export", title: "Export", icon: <Download /> },
] as const;

export function DataView({ runs, run }: { runs: Run[]; run?: Run }) {
  const canEdit = useCanEdit();
  const [chosen, choose] = useParameter("data.task");
  const task = TASKS.find(({ name }) => name === chosen) ?? TASKS[canEdit ? 0 : 3];
  return (
    <>
      <nav className="panel side data-tasks" aria-label="Data">
        <ul className="picks">
          {TASKS.map(({ name, title, icon }) => (
            <li key={name}>
              <button
                className="row"
                aria-pressed={name === task.name}
                onClick={() => choose(name)}
              >
                {icon}
                <b>{title}</b>
              </button>
            </li>
          ))}
        </ul>
      </nav>
      {!canEdit && task.name !== "export" ? (
        <Notice icon={<Lock />} title="Only analysts can bring data in">
          <p>{VIEWER_NOTE}</p>
        </Notice>
      ) : task.name === "add" ? (
        <AddData current={runs.find(({ current }) => current)} />
      ) : !runs.length ? (
        <NoRun icon={task.icon}>This needs glitches in the catalog, so add some data first.</NoRun>
      ) : (
        <div className="cards narrow scrolls">
          <section className="card stack" aria-label={task.title}>
            <h2>{task.title}</h2>
            {task.name === "labels" && <ImportLabels />}
            {task.name === "hveto" && <ImportHveto />}
            {task.name === "export" && <ExportForm run={run?.current ? undefined : run?.id} />}
          </section>
        </div>
      )}
    </>
  );
}
