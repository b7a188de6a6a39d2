import { DURATIONS, scanUrl } from "../api/glitches";
import { groupOf } from "../clusters/groups";
import { useExploration, type Exploration } from "../explore/exploration";
import { Thumbnail } from "../glitches/Thumbnail";
import { loadImage, type Figure } from "../plot/figure";
import { FigureButton } from "../plot/FigureButton";
import { font, useInk } from "../plot/ink";
import { useParameter } from "../state/navigation";
import { figure, gps, isKnown, withUnit } from "../ui/format";
import { Swatch } from "../ui/marks";
import { Waiting } from "../ui/Notice";
import { DurationChoice } from "../ui/ScanStrip";
import { NothingPasses, SortField, SORTS } from "./parts";
import { Virtual } from "./Virtual";

/** The selection as a contact sheet. A compact one has small scans and no captions. */
export function ScanSheet({ compact = false }) {
  const exploration = useExploration();
  const { run, table, order, sorting } = exploration;
  const [chosen, setChosen] = useParameter("explore.duration");
  const duration = DURATIONS.find((seconds) => String(seconds) === chosen) ?? 1;
  const { rem } = useInk();
  // A few glitches have room to be shown large.
  const [least, gap, caption] = (
    compact ? [4.75, 0.375, 0] : [order.length > 24 ? 7.5 : 10, 0.75, 3.5]
  ).map((rems) => rems * rem);
  const layout = (width: number) => {
    const room = Math.max(least + gap, width - 2 * rem + gap);
    const columns = Math.floor(room / (least + gap));
    return { columns, lineHeight: room / columns + caption };
  };

  return (
    <>
      <div className={compact ? "sheet-bar compact row" : "sheet-bar row"}>
        <SortField />
        <DurationChoice
          value={duration}
          onChange={(seconds) => setChosen(seconds === 1 ? undefined : String(seconds))}
        />
        {order.length > 0 && (
          <FigureButton what="the first scans" figure={() => sheetFigure(exploration, duration)} />
        )}
      </div>
      {!order.length ? (
        <NothingPasses />
      ) : sorting ? (
        <Waiting what="the scans" queries={[sorting]} />
      ) : (
        <Virtual label="Contact sheet" layout={layout}>
          {(rows, { columns, lineHeight }) => (
            <div
              className={compact ? "sheet compact" : "sheet"}
              style={{
                grid: `auto-flow ${lineHeight}px / repeat(${columns}, minmax(0, 1fr))`,
                columnGap: gap,
              }}
            >
              {rows.map((row) => (
                <Thumbnail
                  key={row}
                  id={table.id[row]}
                  run={run.id}
                  duration={duration}
                  hasScan={table.hasScan[row] > 0}
                  quiet
                  patient
                >
                  <Caption row={row} compact={compact} />
                </Thumbnail>
              ))}
            </div>
          )}
        </Virtual>
      )}
    </>
  );
}

/** A glitch's family if it has one, or else its cluster if the run has those. */
function kindOf({ run, table, families, clusters }: Exploration, row: number) {
  if (table.family[row]) return groupOf(families, row);
  if (!run.has_map) return undefined;
  const { key, title, colour } = groupOf(clusters, row);
  return { title: key > 0 ? `Cluster ${key}` : title, colour };
}

function Caption({ row, compact }: { row: number; compact: boolean }) {
  const exploration = useExploration();
  const { id, snr, frequency, time } = exploration.table;
  const kind = kindOf(exploration, row);
  if (compact)
    return (
      kind && <span className="swatch" title={kind.title} style={{ background: kind.colour }} />
    );
  return (
    <>
      <span className="row">
        {kind && <Swatch colour={kind.colour} />}
        <span className="clipped">{kind?.title ?? `Glitch ${id[row]}`}</span>
      </span>
      {isKnown(snr[row]) && (
        <small className="clipped">
          SNR {figure(snr[row])} · {withUnit(frequency[row], "Hz")}
        </small>
      )}
      {isKnown(time[row]) && <small className="figures">{gps(time[row])}</small>}
    </>
  );
}

function sheetFigure(exploration: Exploration, duration: number): Figure {
  const { run, table, order, sort, provenance } = exploration;
  const [columns, side, cell] = [8, 140, 186];
  const rows = [...order.filter((row) => table.hasScan[row]).subarray(0, 4 * columns)];
  const how = `${sort ? `${SORTS[sort]}. ` : ""}Each scan is ${duration} s across, with log frequency upward.`;
  return {
    ...provenance,
    about: [...provenance.about, how],
    title: "Contact sheet",
    width: columns * (side + 8) - 8,
    height: Math.ceil(rows.length / columns) * cell,
    async draw(context, box, ink) {
      const images = await Promise.all(
        rows.map((row) => loadImage(scanUrl(table.id[row], duration, run.id))),
      );
      context.font = font(ink);
      context.fillStyle = ink.text;
      rows.forEach((row, at) => {
        const [x, y] = [
          box.x + (at % columns) * (side + 8),
          box.y + Math.floor(at / columns) * cell,
        ];
        context.drawImage(images[at], x, y, side, side);
        const when = isKnown(table.time[row]) ? gps(table.time[row]) : `Glitch ${table.id[row]}`;
        context.fillText(when, x, y + side + 12);
        context.fillText(kindOf(exploration, row)?.title ?? "", x, y + side + 28, side);
      });
    },
  };
}
