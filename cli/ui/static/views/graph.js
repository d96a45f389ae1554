// A memory's neighbourhood. Only what has been expanded is fetched, so the size of the store does not matter.

import { read } from "../api.js";
import { badge, cut, empty, h, memoryLink, meta, more, panel, present, route, rows, svg, words } from "../dom.js";
import { notify } from "../shell.js";
import { describe } from "./search.js";

const AT_ONCE = 12;
const LINK_LENGTH = 190;
// Labels are wide and low, and so is the layout.
const WIDER = 1.35;
const MARGIN = { x: 105, y: 55 };

/** Springs along the links and repulsion between all, from where the nodes stand. */
function settle(nodes, links) {
  for (let heat = 1; heat > 0.01; heat *= 0.97) {
    const move = (one, other, force) => {
      const [dx, dy] = [other.x - one.x, other.y - one.y];
      const distance = Math.hypot(dx / WIDER, dy * WIDER) || 1;
      const step = (Math.max(-20, Math.min(20, force(distance))) * heat) / distance;
      [one.x, one.y, other.x, other.y] = [
        one.x + dx * step,
        one.y + dy * step,
        other.x - dx * step,
        other.y - dy * step,
      ];
    };
    nodes.forEach((one, index) =>
      nodes.slice(index + 1).forEach((other) => move(one, other, (distance) => -90_000 / distance ** 2)),
    );
    for (const link of links) move(link.from, link.to, (distance) => (distance - LINK_LENGTH) * 0.08);
  }
}

function drawLink({ from, to, name, weight }) {
  const along = (share) => ({ x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share });
  const [tip, middle] = [along(1 - 18 / Math.hypot(to.x - from.x, to.y - from.y)), along(0.5)];
  const line = {
    x1: from.x,
    y1: from.y,
    x2: tip.x,
    y2: tip.y,
    "stroke-width": 1 + 4 * weight,
    "marker-end": "url(#arrow)",
  };
  return svg(
    "g",
    { class: `link ${name === "contradicts" || name === "conflict" ? "bad" : ""}` },
    svg("line", line),
    svg("text", middle, `${words(name)} ${weight.toFixed(2)}`),
  );
}

class Neighbourhood {
  nodes = new Map();
  links = new Map();
  canvas = svg("svg", { class: "graph", role: "group", "aria-label": "Linked memories" });
  details = h("div");

  add(memory, near = { x: 0, y: 0 }) {
    // The golden angle spreads newcomers evenly around where they came from.
    const angle = this.nodes.size * 2.4;
    const place = { x: near.x + LINK_LENGTH * Math.cos(angle), y: near.y + 0.6 * LINK_LENGTH * Math.sin(angle) };
    if (!this.nodes.has(memory.id)) this.nodes.set(memory.id, { memory, ...place, asked: 0 });
    return this.nodes.get(memory.id);
  }

  async expand(node) {
    node.asked = Math.min(node.asked + AT_ONCE, 1000);
    const found = await read("memory_neighbors", { memory_id: node.memory.id, max_results: node.asked });
    for (const each of found.items) {
      const other = this.add(each, node);
      const [from, to] = each.direction === "out" ? [node, other] : [other, node];
      this.links.set([node.memory.id, each.id].sort().join(), {
        from,
        to,
        name: each.relation ?? each.link_type,
        weight: each.weight,
      });
    }
    settle([...this.nodes.values()], [...this.links.values()]);
    this.draw(node);
    const linked = (each) => [
      memoryLink(each.id, each.content, 90),
      meta(badge(words(each.relation ?? each.link_type)), each.weight.toFixed(2)),
    ];
    this.details.replaceChildren(
      ...present([
        memoryLink(node.memory.id, node.memory.content),
        describe(node.memory),
        rows(
          found.items,
          linked,
          empty("It has no links", "Agents link memories with `associate`, and dreams do too."),
        ),
        more(found.omitted),
        found.omitted > 0 && h("button", { type: "button", onclick: () => this.choose(node) }, "Show more"),
      ]),
    );
  }

  async choose(node) {
    await this.expand(node).catch((error) => notify(error.message, "bad"));
    this.canvas.querySelector(".chosen")?.focus({ preventScroll: true });
  }

  draw(chosen) {
    const nodes = [...this.nodes.values()];
    const [[left, width], [top, height]] = ["x", "y"].map((axis) => {
      const places = nodes.map((node) => node[axis]);
      return [Math.min(...places) - MARGIN[axis], Math.max(...places) - Math.min(...places) + 2 * MARGIN[axis]];
    });
    const drawNode = (node) =>
      svg(
        "g",
        {
          class: `node ${node === chosen ? "chosen" : node.asked ? "expanded" : ""}`,
          transform: `translate(${node.x} ${node.y})`,
          tabindex: 0,
          role: "button",
          "aria-label": cut(node.memory.content, 120),
          onclick: () => this.choose(node),
          onkeydown: (event) => event.key === "Enter" && this.choose(node),
        },
        svg("title", null, cut(node.memory.content, 300)),
        svg("rect", { x: -60, y: -16, width: 120, height: 52 }),
        svg("circle", { r: 11 }),
        svg("text", { y: 29 }, cut(node.memory.content, /[\u3000-\u9fff]/.test(node.memory.content) ? 14 : 28)),
      );
    const arrow = {
      id: "arrow",
      viewBox: "0 0 10 10",
      refX: 7,
      refY: 5,
      markerWidth: 12,
      markerHeight: 12,
      markerUnits: "userSpaceOnUse",
      orient: "auto",
    };
    this.canvas.setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
    // Too large a graph scrolls, rather than shrinking its words away.
    Object.assign(this.canvas.style, { minWidth: `${width * 0.7}px`, maxWidth: `${width * 1.15}px` });
    this.canvas.replaceChildren(
      svg("marker", arrow, svg("path", { d: "M0 0 10 5 0 10z" })),
      ...[...this.links.values()].map(drawLink),
      ...nodes.map(drawNode),
    );
  }
}

async function startingPoints() {
  const { items } = await read("log", { types: ["link.set"], limit: 60 });
  const linked = new Map(
    items
      .toReversed()
      .filter((event) => event.about)
      .map(({ about }) => [about.id, about]),
  );
  const start = (each) => h("a.memory", { href: route("graph", { id: each.id }) }, cut(each.content, 160));
  return panel(
    "Start from a memory that was linked lately",
    rows(
      [...linked.values()].slice(0, 15),
      start,
      empty("Nothing is linked yet", "Any memory's page has a Graph button."),
    ),
  );
}

export async function graph({ id }) {
  if (!id) return startingPoints();
  const neighbourhood = new Neighbourhood();
  await neighbourhood.expand(neighbourhood.add(await read("get_memory", { memory_id: id })));
  const hint = h("p.muted", null, "Choose a memory to add its links. A thicker line is a stronger link.");
  return h(
    "div.columns",
    null,
    panel("Neighbourhood", hint, h("div.scrolling", null, neighbourhood.canvas)),
    panel("Chosen", neighbourhood.details),
  );
}
