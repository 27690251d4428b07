import { Download } from "lucide-react";
import { useMemo, useState } from "react";
import { asText, isNumber, type JsonObject } from "../api/json.ts";
import {
  Button,
  download,
  count,
  Dialog,
  EmptyState,
  Select,
  Table,
  Toolbar,
  Value,
  Values,
  type Column,
} from "../ui/index.ts";
import { toCsv } from "./csv.ts";
import { cellOf, type ResultSet } from "./sets.ts";

const characterWidth = 7.7;
const sampleRows = 200;

/** Result sets as tables, one at a time. A click on a row shows its values in full. */
export function Results({ sets, name }: { sets: ResultSet[]; name: string }) {
  const [index, setIndex] = useState(0);
  const [opened, setOpened] = useState<JsonObject>();
  const set = sets[index];
  const columns = useMemo(() => (set ? columnsOf(set, setOpened) : []), [set]);
  if (!set) return null;

  return (
    <>
      <Toolbar>
        {sets.length > 1 && (
          <Select aria-label="Result set" value={index} onChange={(event) => setIndex(Number(event.target.value))}>
            {sets.map((_, i) => (
              <option key={i} value={i}>
                Result set {i + 1} of {sets.length}
              </option>
            ))}
          </Select>
        )}
        <span className="muted grow">{count(set.rows.length, "row")}</span>
        <Button
          icon={Download}
          disabled={set.rows.length === 0}
          onClick={() => downloadCsv(set, sets.length > 1 ? `${name}-${index + 1}` : name)}
        >
          Download CSV
        </Button>
      </Toolbar>
      {set.rows.length > 0 ? (
        <Table
          key={index}
          label="Result set"
          columns={columns}
          rows={set.rows}
          rowHeight={30}
          minWidth={columns.reduce((sum, { width }) => sum + width, 0)}
          onRowClick={setOpened}
        />
      ) : (
        <EmptyState title="The query gave no rows" />
      )}
      {opened && (
        <Dialog wide title={`Row ${set.rows.indexOf(opened) + 1}`} onClose={() => setOpened(undefined)}>
          <Values title="Column" values={opened} />
        </Dialog>
      )}
    </>
  );
}

function columnsOf(
  { columns, rows }: ResultSet,
  open: (row: JsonObject) => void,
): (Column<JsonObject> & { width: number })[] {
  const widthOf = (characters: number) => Math.ceil(42 + characterWidth * Math.min(44, characters));
  const sample = [...rows.slice(0, sampleRows), ...rows.slice(-sampleRows)];
  return [
    {
      title: "#",
      width: widthOf(String(rows.length).length),
      cell: (row, i) => (
        <button type="button" className="plain muted" aria-label={`Row ${i + 1}`} onClick={() => open(row)}>
          {i + 1}
        </button>
      ),
    },
    ...columns.map((title) => {
      const cells = sample.map((row) => cellOf(row, title));
      return {
        title,
        width: widthOf(Math.max(title.length, ...cells.map((cell) => asText(cell).length))),
        align: cells.some(isNumber) ? ("right" as const) : undefined,
        cell: (row: JsonObject) => (
          <code>
            <Value value={cellOf(row, title)} limit={300} />
          </code>
        ),
      };
    }),
  ];
}

// Excel needs the mark to read UTF-8.
const downloadCsv = (set: ResultSet, name: string) => download(`${name}.csv`, `\ufeff${toCsv(set)}`, "text/csv");
