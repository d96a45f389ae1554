// The captured conversations, each read as one.

import { here, offsetOf, route } from "../address.js";
import { read } from "../api.js";
import { pageOf, pager } from "../controls.js";
import { useLoaded } from "../following.js";
import {
  agent,
  badge,
  chosenLink,
  columns,
  cut,
  empty,
  fullTime,
  h,
  hint,
  loaded,
  meta,
  panel,
  plural,
  rows,
  time,
} from "../pieces.js";
import { useRevealed } from "../scrolling.js";
import { useRef } from "../vendor/preact/hooks.js";

const PAGE = 20;
const TURNS = 50;
const PARTS = /^(?:Asked: (.*?))?(?:(?:^|\n)Answered: (.*?))?(?:(?:^|\n)Changed: ([^\n]*))?$/s;

function exchange(memory) {
  const [, asked, answered, changed] = memory.content.match(PARTS) ?? [null, null, memory.content];
  const said = (who, side, text) =>
    text && h(`div.said.${side}`, null, h("span.muted.small", null, who), h("p", null, text));
  return [
    said("You", "asked", asked),
    said(memory.details.is_summary ? "A summary of the turns before" : memory.agent_id, "answered", answered),
    meta(
      fullTime(memory.occurred_at),
      memory.visibility !== "shared" && badge(memory.visibility, "closed"),
      memory.branch && h("code", null, memory.branch),
      changed && h("span", null, "changed ", h("code", null, changed)),
      h("a", { href: route("memory", { id: memory.id }) }, "as a memory"),
    ),
  ];
}

function Chosen({ id, isAskedFor }) {
  const wanted = { tags: [`conversation:${id}`], kinds: ["exchange"], oldest_first: true, include_archived: true };
  const state = useLoaded(() => read("list_memories", { ...wanted, ...pageOf("turn", TURNS) }), [offsetOf("turn")]);
  const render = (listing) =>
    panel(
      "Conversation",
      hint("What was kept of each turn, without the tools' output."),
      rows(listing.items, exchange, empty("Nothing of it is kept")),
      pager("turn", listing, TURNS),
    );
  return loaded(state, render, useRevealed(isAskedFor && Boolean(state.data)));
}

export function Conversations({ values }) {
  const state = useLoaded(() => read("list_conversations", pageOf("offset", PAGE)), [offsetOf("offset")]);
  const first = useRef();
  const id = values.id ?? (first.current ??= state.data?.items[0]?.id);
  const row = (each) => [
    chosenLink(
      here({ id: each.id, turn: null }),
      each.id === id,
      cut(each.opening.content.replace(/^\w+: /, "").split("\n")[0], 110),
    ),
    meta(agent(each.agent_id), each.project, time(each.started_at), plural(each.exchanges, "turn")),
  ];
  const keyOf = (each) => each.opening.id;
  return loaded(state, (listing) =>
    id || offsetOf("offset")
      ? columns(
          panel("Captured", rows(listing.items, row, null, keyOf), pager("offset", listing, PAGE)),
          id && h(Chosen, { key: id, id, isAskedFor: Boolean(values.id) }),
          "index",
        )
      : empty("No conversation has been captured", "`mindbus import --from claude-code` brings in past ones."),
  );
}
