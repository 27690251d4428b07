// Places activities from left to right. An open container is laid out from the inside, and is then one large box.
import { Graph, layout as place, type Point } from "@dagrejs/dagre";
import { conditions, type Activity, type Condition, type Dependency } from "./activities.ts";

export const boxHeight = 60;
const boxWidth = 204;
const padding = 20;
const labelHeight = 22;
const emptyHeight = 20;

/** The room that an arrow needs before its head, for its word. */
const labelWidths = { Succeeded: 0, Failed: 22, Completed: 64, Skipped: 26 };

export interface Box extends Point {
  id: string;
  activity: Activity;
  width: number;
  height: number;
  depth: number;
  /** The conditions on which others depend on it. */
  used: Condition[];
  /** The branches of an open container, with their tops within it. */
  lanes?: { label: string; top: number; empty: boolean }[];
}

export interface Arrow extends Dependency {
  source: string;
  target: string;
  depth: number;
  /** Where it leaves its own column, and enters and leaves each one in between. */
  via: Point[];
  /** The arrows into one activity merge, so they share the room for their words, and each word has a line. */
  label: { room: number; line: number };
}

export interface Drawing {
  boxes: Box[];
  arrows: Arrow[];
  width: number;
  height: number;
}

type IsOpen = (activity: Activity) => boolean;

export function layout(activities: Activity[], isOpen: IsOpen, scope = "", depth = 0): Drawing {
  const drawing: Drawing = { boxes: [], arrows: [], width: 0, height: 0 };
  if (activities.length === 0) return drawing;

  // Ids are positions, as the names in a broken file may repeat.
  const items = activities.map((activity, i) => {
    const id = `${scope}/${i}`;
    const content =
      activity.bodies.length > 0 && isOpen(activity) ? layoutInside(activity, isOpen, id, depth + 1) : undefined;
    return { id, activity, content, width: content?.width ?? boxWidth, height: content?.height ?? boxHeight };
  });
  const ids = new Map(items.map(({ activity, id }) => [activity.name, id]));
  const links = items.flatMap(({ activity, id: target }) =>
    activity.dependsOn.flatMap(({ activity: from, conditions }) => {
      const source = ids.get(from);
      if (!source || source === target) return [];
      return conditions.map((condition) => ({ from, to: activity.name, condition, source, target }));
    }),
  );

  const into = Map.groupBy(links, ({ target }) => target);
  const wordsAt = (target: string) =>
    conditions.filter((one) => labelWidths[one] > 0 && into.get(target)?.some(({ condition }) => condition === one));
  const roomAt = (target: string) => Math.max(0, ...wordsAt(target).map((one) => labelWidths[one]));

  const graph = arrange(items, links, roomAt);
  const centreOf = (id: string) => graph.node(id) as Point;
  const columns = new Map<number, number>(); // half the width, by centre
  for (const { id, width } of items) columns.set(centreOf(id).x, Math.max(width / 2, columns.get(centreOf(id).x) ?? 0));
  const across = ({ x, y }: Point) => {
    const half = columns.get(x);
    return half
      ? [
          { x: x - half, y },
          { x: x + half, y },
        ]
      : [];
  };

  for (const { id, activity, content, width, height } of items) {
    const [left = centreOf(id)] = across(centreOf(id));
    const corner = { x: left.x, y: left.y - height / 2 };
    const used = conditions.filter((condition) =>
      links.some((link) => link.source === id && link.condition === condition),
    );
    drawing.boxes.push({ id, activity, ...corner, width, height, depth, used, lanes: content?.lanes });
    if (content) add(drawing, content, corner);
  }
  for (const link of links) {
    const { points } = graph.edge(link.source, link.target) as { points: Point[] };
    const via = [...across(centreOf(link.source)).slice(1), ...points.slice(1, -1).flatMap(across)];
    const label = { room: roomAt(link.target), line: wordsAt(link.target).indexOf(link.condition) };
    drawing.arrows.push({ ...link, depth, via, label });
  }
  const { width, height } = graph.graph() as { width: number; height: number };
  return { ...drawing, width, height };
}

/** Keeps the order in which edges are given, so that the way of success runs along the top and handlers hang below. */
function arrange(
  items: Pick<Box, "id" | "width" | "height">[],
  links: Pick<Arrow, "source" | "target" | "condition">[],
  roomAt: (target: string) => number,
) {
  const graph = new Graph().setGraph({ rankdir: "LR", align: "UL", ranksep: 52, nodesep: 24, edgesep: 16 });
  for (const { id, width, height } of items) graph.setNode(id, { width, height });
  for (const condition of conditions) {
    for (const { source, target } of links.filter((link) => link.condition === condition)) {
      graph.setEdge(source, target, { width: roomAt(target), height: 1, labelpos: "c" });
    }
  }
  place(graph, { disableOptimalOrderHeuristic: true, useDynamic: false });
  return graph;
}

function layoutInside(container: Activity, isOpen: IsOpen, scope: string, depth: number) {
  const content: Drawing = { boxes: [], arrows: [], width: boxWidth + 2 * padding, height: boxHeight };
  const lanes = container.bodies.map(({ label, activities }, i) => {
    const top = content.height;
    const branch = layout(activities, isOpen, `${scope}/${i}`, depth);
    const y = top + (label ? labelHeight + 8 : padding);
    add(content, branch, { x: padding, y });
    content.width = Math.max(content.width, branch.width + 2 * padding);
    content.height = branch.height ? y + branch.height + padding : top + labelHeight + emptyHeight / 2;
    return { label, top, empty: activities.length === 0 };
  });
  return { ...content, lanes };
}

function add(drawing: Drawing, part: Drawing, at: Point) {
  const shift = ({ x, y }: Point) => ({ x: x + at.x, y: y + at.y });
  drawing.boxes.push(...part.boxes.map((box) => ({ ...box, ...shift(box) })));
  drawing.arrows.push(...part.arrows.map((arrow) => ({ ...arrow, via: arrow.via.map(shift) })));
}
