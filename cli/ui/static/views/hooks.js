// What the hooks told each agent, and what that cost.

import { here, offsetOf } from "../address.js";
import { read } from "../api.js";
import { pageOf, pager } from "../controls.js";
import { useLoaded } from "../following.js";
import {
  agent,
  badge,
  chosenLink,
  columns,
  empty,
  h,
  hint,
  loaded,
  memoryLink,
  meta,
  panel,
  plural,
  rows,
  time,
} from "../pieces.js";
import { useRevealed } from "../scrolling.js";

const PAGE = 30;
const SHOWN = 3;
const STEPS = {
  start: "at its start",
  prompt: "with a prompt",
  editing: "before an edit",
  committing: "before a commit",
  opened: "on opening a file",
  edited: "after an edit",
  failed: "after a failed command",
  ran: "after a command",
  used: "after a tool",
  stopping: "before it stopped",
  waiting: "to wake it",
};

const given = (memory) =>
  h("p.quoted", { key: memory.id }, memoryLink(memory.id, memory.content.replaceAll(/\s+/g, " ")));

const briefing = (each) => [
  meta(agent(each.seat), STEPS[each.step] ?? each.step, time(each.at), badge(plural(each.tokens, "token"))),
  each.memories.slice(0, SHOWN).map(given),
  each.memories.length > SHOWN &&
    h(
      "details",
      null,
      h("summary", null, `${each.memories.length - SHOWN} more`),
      each.memories.slice(SHOWN).map(given),
    ),
  each.gone > 0 && h("p.muted", null, `${each.gone} more, since deleted or erased.`),
  !each.memories.length && !each.gone && h("p.muted", null, "News of the team, with no memory in it."),
];

function costs(all, chosen) {
  const line = (each) =>
    h(
      "tr",
      { key: each.agent_id },
      h(
        "th",
        { scope: "row" },
        chosenLink(here({ agent: each.agent_id, offset: null }), each.agent_id === chosen, agent(each.agent_id)),
      ),
      [each.times, each.tokens].map((count) => h("td", null, count.toLocaleString())),
    );
  const heading = h(
    "tr",
    null,
    ["Agent", "Times", "Tokens"].map((name) => h("th", { scope: "col" }, name)),
  );
  return panel(
    "The last seven days",
    all.length ? h("table", null, h("thead", null, heading), h("tbody", null, all.map(line))) : empty("No cost"),
    hint("Tokens are estimated from bytes, on the high side."),
    chosen && h("a", { href: here({ agent: null, offset: null }) }, "Show all agents"),
  );
}

function Told({ name }) {
  const state = useLoaded(
    () => read("list_briefings", { agent_filter: name, ...pageOf("offset", PAGE) }),
    [offsetOf("offset")],
  );
  const list = useRevealed(Boolean(name && state.data));
  const nothing = empty("The hooks have told nothing yet", "`mindbus setup` installs them.");
  return loaded(state, (listing) => {
    const told = panel(
      name ? `What ${name} was told` : "What the agents were told",
      hint("Each memory is shown as it reads now."),
      rows(listing.items, briefing, nothing, (each) => each.position),
      pager("offset", listing, PAGE),
    );
    return columns(costs(listing.costs, name), h("div", { ref: list }, told), "index");
  });
}

export const Hooks = ({ values }) => h(Told, { key: values.agent, name: values.agent });
