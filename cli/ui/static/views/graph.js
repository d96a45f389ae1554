// A memory's neighbourhood. Only what has been walked is fetched, so the size of the store does not matter.

import { here, route } from "../address.js";
import { orGone, see } from "../api.js";
import { actions } from "../controls.js";
import { useLoaded } from "../following.js";
import {
  agent,
  badge,
  counted,
  cut,
  describe,
  empty,
  h,
  loaded,
  memoryLink,
  meta,
  panel,
  rows,
  words,
} from "../pieces.js";
import { useRevealed } from "../scrolling.js";
import { useLayoutEffect, useMemo, useRef } from "../vendor/preact/hooks.js";
import { placesOf } from "./layout.js";

const AT_ONCE = 12;
const LONGEST_WALK = 30;
const LETTERS = { level: 28, upright: 16 };
const LETTER_WIDTH = 7.5;
const MARGIN_ABOVE = 55;
const BETWEEN_LINKS = 56;
const PHONE = matchMedia("(max-width: 40rem)");
const AGAINST = ["contradicts", "conflict", "failed_on"];
const nameOf = (link) => link.relation ?? link.link_type;
const isAgainst = (link) => AGAINST.includes(link.relation) || AGAINST.includes(link.link_type);

/** In the address, a walk is the memories that were opened, each once for every dozen of its links. */
const walkOf = ({ id, walk }) => [id, ...(walk?.split(",") ?? []).filter(Boolean).slice(-LONGEST_WALK)];

async function neighbourhoodOf(walk) {
  const first = await see("get_memory", { memory_id: walk[0] });
  const asked = [...Map.groupBy(walk, String)].map(async ([id, times]) => [
    id,
    await see("memory_neighbors", { memory_id: id, max_results: AT_ONCE * times.length }).catch(orGone),
  ]);
  const [memories, links, opened] = [new Map([[first.id, first]]), new Map(), new Map()];
  for (const [id, found] of await Promise.all(asked)) {
    if (!found || !memories.has(id)) continue;
    opened.set(id, found);
    for (const each of found.items) {
      memories.set(each.id, each);
      for (const link of each.links) links.set(link.id, link);
    }
  }
  return { memories, links: [...links.values()], opened };
}

/** The links of one pair bow apart, so that none hides another. */
function drawLinks(links, places) {
  return links
    .toSorted((one, other) => one.id.localeCompare(other.id))
    .map((link, index) => {
      const [from, to] = [places.get(link.source_id), places.get(link.target_id)];
      const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
      const bow =
        ((index - (links.length - 1) / 2) * BETWEEN_LINKS * (link.source_id < link.target_id ? 1 : -1)) / length;
      const aside = (share) => ({
        x: (from.x + to.x) / 2 - (to.y - from.y) * bow * share,
        y: (from.y + to.y) / 2 + (to.x - from.x) * bow * share,
      });
      const bend = aside(1);
      const short = 19 / Math.hypot(to.x - bend.x, to.y - bend.y);
      const tip = { x: to.x + (bend.x - to.x) * short, y: to.y + (bend.y - to.y) * short };
      const path = h("path", {
        d: `M${from.x} ${from.y} Q${bend.x} ${bend.y} ${tip.x} ${tip.y}`,
        "stroke-width": 1 + 3 * link.weight,
        "marker-end": isAgainst(link) ? "url(#against)" : "url(#arrow)",
      });
      // Each label has its own place along the way, or those of upright links would cover one another.
      const turn = (index + 1) / (links.length + 1);
      const far = link.source_id < link.target_id ? turn : 1 - turn;
      const along = (axis) => (1 - far) ** 2 * from[axis] + 2 * far * (1 - far) * bend[axis] + far ** 2 * to[axis];
      const label = h(
        "text",
        { x: along("x"), y: along("y"), dy: 4 },
        `${isAgainst(link) ? "✕ " : ""}${words(nameOf(link))}`,
      );
      return h(isAgainst(link) ? "g.link.bad" : "g.link", { key: link.id }, path, label);
    });
}

function Picture({ memories, links, opened, chosen, choose }) {
  const steps = [...opened].map(([id, found]) => [id, found.items.map((each) => each.id).sort()]);
  const isUpright = PHONE.matches;
  const places = useMemo(() => placesOf(steps, isUpright), [JSON.stringify(steps), isUpright]);
  const [frame, letters] = [useRef(), isUpright ? LETTERS.upright : LETTERS.level];
  const margins = { x: (letters * LETTER_WIDTH) / 2, y: MARGIN_ABOVE };
  useLayoutEffect(() => {
    const [outer, node] = [frame.current, frame.current.querySelector(".chosen")].map((each) =>
      each.getBoundingClientRect(),
    );
    frame.current.scrollBy(node.x + node.width / 2 - outer.x - outer.width / 2, node.y - outer.y - outer.height / 2);
  }, [chosen, opened.size]);
  const [[left, width], [top, height]] = ["x", "y"].map((axis) => {
    const along = [...places.values()].map((place) => place[axis]);
    return [Math.min(...along) - margins[axis], Math.max(...along) - Math.min(...along) + 2 * margins[axis]];
  });
  const node = ([id, { x, y }]) => {
    const { content } = memories.get(id);
    return h(
      id === chosen ? "a.node.chosen" : "a.node",
      { key: id, href: choose(id), transform: `translate(${x} ${y})`, "aria-label": cut(content, 120) },
      h("title", null, cut(content, 300)),
      h("rect", { x: -60, y: -18, width: 120, height: 54 }),
      h("circle", { r: 11 }),
      id === chosen && h("circle.ring", { r: 16 }),
      !opened.has(id) && h("path.plus", { d: "M-5 0h10M0-5v10" }),
      h("text", { y: 32 }, cut(content, /[\u3000-\u9fff]/.test(content) ? letters / 2 : letters)),
    );
  };
  const arrow = {
    viewBox: "0 0 10 10",
    refX: 7,
    refY: 5,
    markerWidth: 13,
    markerHeight: 13,
    markerUnits: "userSpaceOnUse",
    orient: "auto",
  };
  const pairs = Map.groupBy(links, (link) => [link.source_id, link.target_id].sort().join());
  // Too large a graph scrolls, rather than shrinking its words away.
  const style = { minWidth: `${width * 0.8}px`, maxWidth: `${width * 1.15}px` };
  return h(
    "div.scrolling",
    { ref: frame },
    h(
      "svg.graph",
      { role: "group", "aria-label": "Linked memories", viewBox: `${left} ${top} ${width} ${height}`, style },
      ["arrow", "against"].map((id) => h("marker", { id, ...arrow }, h("path", { d: "M0 0 10 5 0 10z" }))),
      [...pairs.values()].flatMap((each) => drawLinks(each, places)),
      [...places].map(node),
    ),
  );
}

function details(memory, found, walkOn) {
  const told = (link) =>
    h(
      "div",
      { key: link.id },
      meta(
        badge(words(nameOf(link)), isAgainst(link) ? "bad" : "plain"),
        link.source_id === memory.id ? "chosen → this" : "this → chosen",
        `weight ${link.weight.toFixed(2)}`,
        link.automatic ? "guessed" : agent(link.agent_id),
      ),
      link.evidence && h("p.quoted.aside", null, link.evidence),
    );
  const linked = (each) => [memoryLink(each.id, each.content, 90), each.links.map(told)];
  return panel(
    "Chosen",
    memoryLink(memory.id, memory.content),
    describe(memory),
    rows(found.items, linked, empty("It has no links", "Agents link memories with `associate`, and dreams do too.")),
    found.omitted > 0 &&
      actions(h("a.button", { href: walkOn }, "Show more"), h("span.muted", null, `${counted(0, found.omitted)} more`)),
  );
}

function Neighbourhood({ values }) {
  const walk = walkOf(values);
  const state = useLoaded(() => neighbourhoodOf(walk), walk);
  const onward = (id) => here({ walk: [...walk.slice(1), id].join(), chosen: id });
  const side = useRevealed(state.data?.opened.has(values.chosen) && values.chosen);
  return loaded(state, (found) => {
    const chosen = found.opened.has(values.chosen) ? values.chosen : values.id;
    const choose = (id) => (found.opened.has(id) ? here({ chosen: id }) : onward(id));
    const hint = h("p.muted", null, "Choose a memory with a + to add its links. A thicker line is a stronger link.");
    return h(
      "div.columns.aside",
      null,
      panel("Neighbourhood", hint, h(Picture, { ...found, chosen, choose })),
      h("div", { ref: side }, details(found.memories.get(chosen), found.opened.get(chosen), onward(chosen))),
    );
  });
}

function StartingPoints() {
  const start = (each) => h("a.memory", { href: route("graph", { id: each.id }) }, cut(each.content, 160));
  return loaded(
    useLoaded(() => see("log", { types: ["link.set"], limit: 60 })),
    ({ items }) => {
      const linked = new Map(items.toReversed().flatMap(({ about }) => (about ? [[about.id, about]] : [])));
      const nothing = empty("Nothing is linked yet", "Any memory's page has a Graph button.");
      return panel(
        "Start from a memory that was linked lately",
        rows([...linked.values()].slice(0, 15), start, nothing),
      );
    },
  );
}

export const Graph = ({ values }) => (values.id ? h(Neighbourhood, { key: values.id, values }) : h(StartingPoints));
