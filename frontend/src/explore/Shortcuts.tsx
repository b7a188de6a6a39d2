import { Dialog } from "../ui/Dialog";

const KEYS: Record<string, [keys: string[], does: string][]> = {
  Look: [
    [["/"], "Look up a time"],
    [["←", "→"], "Step through the selection"],
    [["[", "]"], "Previous or next cluster"],
    [["V"], "Cloud, scans or table"],
    [["F"], "Fly to the selection"],
    [["I"], "Isolate the selection"],
    [["Esc"], "Close, drop the picks, clear the filters"],
  ],
  Curate: [
    [["S"], "Lasso; or hold Shift and drag"],
    [["X"], "Pick this glitch; or Ctrl-click any"],
    [["L"], "Label the picks or the selection"],
    [["1–9"], "Give the picks, or this glitch, a family"],
    [["N"], "Name the open cluster"],
    [["Ctrl", "Z"], "Undo your last change"],
    [["Ctrl", "Shift", "Z"], "Redo it"],
  ],
  "In the cloud": [
    [["Shift", "arrows"], "Turn, or in 2D pan"],
    [["+", "−"], "Zoom"],
    [["Home"], "Reset the view"],
  ],
  "In the timeline": [
    [["Shift", "←", "→"], "Move the brush by its length"],
    [["+", "−"], "Zoom; or scroll"],
    [["Enter"], "Select the time in view"],
  ],
};

export function Shortcuts({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keys of Explore" wide onClose={onClose}>
      <div className="shortcuts">
        {Object.entries(KEYS).map(([title, rows]) => (
          <section key={title}>
            <h3>{title}</h3>
            {rows.map(([keys, does]) => (
              <p key={does} className="row">
                <span>{does}</span>
                {keys.map((key) => (
                  <kbd key={key} className="key">
                    {key}
                  </kbd>
                ))}
              </p>
            ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
