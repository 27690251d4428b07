import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useRef, type CSSProperties, type KeyboardEvent, type MouseEvent, type ReactNode } from "react";
import "./Table.css";

export interface Column<Row> {
  title: string;
  /** Replaces the title in the header. */
  header?: ReactNode;
  hideTitle?: boolean;
  /** Columns without a width share what is left. */
  width?: number | string;
  align?: "right";
  cell: (row: Row, index: number) => ReactNode;
}

interface TableProps<Row> {
  label: string;
  columns: readonly Column<Row>[];
  rows: readonly Row[];
  rowKey?: (row: Row) => string;
  /** Called by a click on the row. Keyboards need a link or button in it that does the same. */
  onRowClick?: (row: Row) => void;
  isSelected?: (row: Row) => boolean;
  rowHeight?: number;
  minWidth?: number;
}

/** A table of one-line rows that scrolls within its parent, and draws only the rows in view. */
export function Table<Row>({
  label,
  columns,
  rows,
  rowKey,
  onRowClick,
  isSelected,
  rowHeight = 40,
  minWidth = 640,
}: TableProps<Row>) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    scrollPaddingEnd: 2 * rowHeight, // the header takes some of the room
    overscan: 10,
  });
  const selected = isSelected ? rows.findIndex(isSelected) : -1;
  useEffect(() => {
    if (selected >= 0) virtual.scrollToIndex(selected);
  }, [selected, virtual]);

  const items = virtual.getVirtualItems();
  const above = items[0]?.start ?? 0;
  const below = virtual.getTotalSize() - (items.at(-1)?.end ?? 0);
  const style = { minWidth, "--row": `${rowHeight}px` } as CSSProperties;

  function click(event: MouseEvent, row: Row) {
    const onControl = (event.target as Element).closest("a, button, input, select, label");
    if (!onControl && getSelection()?.isCollapsed !== false) onRowClick?.(row);
  }

  return (
    <div ref={scroller} className="table-scroller" role="group" aria-label={label} tabIndex={0} onKeyDown={moveFocus}>
      <table className="table" style={style} aria-label={label} aria-rowcount={rows.length + 1}>
        <thead>
          <tr aria-rowindex={1}>
            {columns.map(({ title, header, hideTitle, width, align }, i) => (
              <th key={i} scope="col" style={{ width }} data-align={align}>
                {header ?? <span className={hideTitle ? "visually-hidden" : undefined}>{title}</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {above > 0 && <tr aria-hidden style={{ height: above }} />}
          {items.map(({ index }) => {
            const row = rows[index] as Row;
            return (
              <tr
                key={rowKey?.(row) ?? index}
                aria-rowindex={index + 2}
                aria-current={index === selected || undefined}
                data-clickable={onRowClick && true}
                onClick={(event) => click(event, row)}
              >
                {columns.map(({ cell, align }, i) => (
                  <td key={i} data-align={align}>
                    {cell(row, index)}
                  </td>
                ))}
              </tr>
            );
          })}
          {below > 0 && <tr aria-hidden style={{ height: below }} />}
        </tbody>
      </table>
    </div>
  );
}

/** The arrow keys go from a row's link or button to that of the next row. */
function moveFocus(event: KeyboardEvent) {
  const target = event.target as Element;
  const row = target.matches("a, button") ? target.closest("tr") : null;
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  const control = next?.querySelector<HTMLElement>("a, button");
  if (!control) return;
  event.preventDefault();
  control.focus();
}
