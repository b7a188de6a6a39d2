import { ArrowUp, Check, Folder, FolderX, Plus } from "lucide-react";
import { useRef } from "react";
import type { Schemas } from "../api/client";
import { useFolder } from "../api/data";
import { useParameter } from "../state/navigation";
import { bytes } from "../ui/bytes";
import { count } from "../ui/format";
import { Notice, Waiting } from "../ui/Notice";
import type { Input } from "./choices";

type Entry = Schemas["Entry"];

interface Props {
  inputs: Input[];
  onAdd: (entry: Pick<Entry, "name" | "path">) => void;
  onDrop: (path: string) => void;
}

const KINDS: Record<NonNullable<Entry["kind"]>, string> = {
  folder: "",
  hdf5: "HDF5",
  frames: "Frames",
  text: "Text",
  list: "List of frames",
  triggers: "Triggers",
  table: "Table",
  segments: "Segments",
  image: "Image",
};

/** The server's data folders. A tick takes a file, or all that is in a folder. */
export function Browser({ inputs, onAdd, onDrop }: Props) {
  const [path, setPath] = useParameter("data.folder");
  const query = useFolder(path);
  const list = useRef<HTMLDivElement>(null);
  const listing = query.data?.pages[0];
  const items = query.data?.pages.flatMap((page) => page.items) ?? [];
  const isChosen = (path: string) => inputs.some((input) => input.path === path);
  const open = (path?: string) => {
    setPath(path);
    list.current!.focus(); // the button that had the focus is about to go
    list.current!.scrollTo(0, 0);
  };
  if (listing?.note) {
    return (
      <Notice icon={<FolderX />} title="There are no folders to browse">
        <p>{listing.note}</p>
      </Notice>
    );
  }
  return (
    <div className="browser">
      <div className="row">
        <button
          className="button icon"
          title="Up one folder"
          disabled={!path}
          onClick={() => open(listing?.parent ?? undefined)}
        >
          <ArrowUp />
        </button>
        <b className="clipped" title={path}>
          <bdi>{path ?? "Data folders"}</bdi>
        </b>
        {path && listing && (
          <button
            className="button pushed"
            onClick={() =>
              isChosen(path) ? onDrop(path) : onAdd({ path, name: path.split("/").at(-1) || path })
            }
          >
            {isChosen(path) ? <Check /> : <Plus />}
            {isChosen(path) ? "Folder chosen" : "Choose this folder"}
          </button>
        )}
      </div>
      <div ref={list} className="scrolls" role="group" aria-label="Files" tabIndex={-1}>
        {!listing && <Waiting what="the folder" queries={[query]} />}
        {listing?.total === 0 && <p className="notice muted">This folder is empty.</p>}
        <ul>
          {items.map((entry) => (
            <li key={entry.path} className="row">
              <input
                id={`file:${entry.path}`}
                type="checkbox"
                aria-label={`Choose ${entry.name}`}
                checked={isChosen(entry.path)}
                onChange={({ target }) => (target.checked ? onAdd(entry) : onDrop(entry.path))}
              />
              {entry.kind === "folder" ? (
                <button className="row" onClick={() => open(entry.path)}>
                  <Folder />
                  <span className="clipped">{entry.name}</span>
                </button>
              ) : (
                <label className="row" htmlFor={`file:${entry.path}`}>
                  <span className={entry.kind ? "clipped" : "clipped muted"}>{entry.name}</span>
                  <small className="pushed">{entry.kind && KINDS[entry.kind]}</small>
                  <small className="figures">{bytes(entry.bytes ?? 0)}</small>
                </label>
              )}
            </li>
          ))}
        </ul>
        {listing && query.hasNextPage && (
          <button className="button quiet" onClick={() => void query.fetchNextPage()}>
            Show more of the {count(listing.total)}
          </button>
        )}
      </div>
    </div>
  );
}
