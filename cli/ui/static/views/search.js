// Recall, and the lists of memories, through any agent's eyes. It records nothing.

import { here, offsetOf } from "../address.js";
import { allAgents, call, see } from "../api.js";
import { action, actions, done, field, filters, pageOf, pager, select } from "../controls.js";
import { REVISION, TIME_PASSED, useLoaded } from "../following.js";
import { badge, describe, empty, h, loaded, memoryLink, panel, problem, rows } from "../pieces.js";
import { useRevealed } from "../scrolling.js";
import { useEffect, useLayoutEffect, useRef, useState } from "../vendor/preact/hooks.js";
import { reasons, verdictOf } from "./reasons.js";

const PAGE = 30;
const HITS = 15;
const MOST_HITS = 240;
const SHOWN = [
  ["", "Current"],
  ["all", "Also replaced and archived"],
  ["deleted", "Deleted"],
];

function scopeOf({ project, show }) {
  const isAll = Boolean(show);
  return { project, include_archived: isAll, include_superseded: isAll };
}

function Listed({ values }) {
  const isDeleted = values.show === "deleted";
  const wanted = { ...scopeOf(values), deleted: isDeleted, containing: values.q, ...pageOf("offset", PAGE) };
  const listing = useLoaded(() => see("list_memories", wanted), [offsetOf("offset")]);
  const restore = (memory_id) => async () => done("Restored.", await call("restore_memory", { memory_id }));
  const row = (memory) =>
    h(
      "div.matter",
      null,
      h("div", null, memoryLink(memory.id, memory.content), describe(memory)),
      isDeleted && actions(action("Restore", restore(memory.id))),
    );
  const nothing = isDeleted
    ? empty(values.q ? "No deleted memory holds these words" : "Nothing has been deleted")
    : empty("No memories here", "Store one with `mindbus remember`, or choose another filter.");
  const title = `${isDeleted ? "Deleted" : "Latest"} memories${values.as ? ` that ${values.as} can see` : ""}`;
  return loaded(
    listing,
    (data) => panel(title, rows(data.items, row, nothing), pager("offset", data, PAGE)),
    useRevealed(Boolean(listing.data && values.q)),
  );
}

function Hits({ values }) {
  const top_k = Math.min(offsetOf("hits") || HITS, MOST_HITS);
  const wanted = { ...scopeOf(values), query: values.q, top_k, explain: true };
  // A new memory does not reorder what is being read. Asking again brings it in.
  const hits = useLoaded(() => see("recall", wanted), [top_k], REVISION);
  function render({ items, warnings }) {
    const mostPoints = Math.max(1, ...items.flatMap((each) => Object.values(each.explanation.points)));
    const hit = (each) =>
      h(
        "div.hit",
        null,
        h("div", null, badge(...verdictOf(each.score))),
        h("div", null, memoryLink(each.id, each.content), describe(each), reasons(each, mostPoints)),
      );
    return panel(
      values.as ? `What ${values.as} would recall` : "Hits",
      warnings.map(problem),
      rows(items, hit, empty("Nothing was found", "Try another agent or project.")),
      items.length >= top_k &&
        top_k < MOST_HITS &&
        actions(h("a.button", { href: here({ hits: 2 * top_k }) }, "More hits")),
    );
  }
  return loaded(hits, render, useRevealed(Boolean(hits.data)));
}

export function Search({ values }) {
  const [timesAsked, setTimesAsked] = useState(0);
  const choices = useLoaded(() => Promise.all([allAgents(), call("list_projects")]), [], TIME_PASSED);
  const [agents, projects] = choices.data ?? [[], { items: [] }];
  const query = useRef();
  useLayoutEffect(() => void (query.current.value = values.q ?? ""), [values.q]);
  useLayoutEffect(
    () => void (values.q || document.activeElement.id === "slider" || query.current.focus({ preventScroll: true })),
    [],
  );
  useEffect(() => {
    const again = () => setTimesAsked((times) => times + 1);
    addEventListener("askedagain", again);
    return () => removeEventListener("askedagain", again);
  }, []);

  const isDeleted = values.show === "deleted";
  const placeholder = isDeleted ? "Words that it holds" : "Ask as an agent would";
  const key = JSON.stringify([values.q, values.as, values.project, values.show, timesAsked]);
  return [
    filters(
      ["offset", "hits"],
      field("Question", h("input", { type: "search", name: "q", id: "query", placeholder, ref: query }), "wide"),
      field("As", select("as", [["", "Owner"], ...agents.map((each) => each.id)], values.as)),
      field("Project", select("project", [["", "All"], ...projects.items], values.project)),
      field("Show", select("show", SHOWN, values.show)),
      h("button.primary", { type: "submit" }, "Search"),
    ),
    h(values.q?.trim() && !isDeleted ? Hits : Listed, { key, values }),
  ];
}
