// Recurring errors, their fixes and chains, and insights.

import { here, offsetOf } from "../address.js";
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
  h,
  loaded,
  memoryLink,
  meta,
  panel,
  plural,
  rows,
} from "../pieces.js";
import { useRevealed } from "../scrolling.js";
import { useRef } from "../vendor/preact/hooks.js";
import { errorLink, errorState, errorSummary, errorTitle } from "./work.js";

const PAGE = 20;
const code = (text) => text && h("pre", { tabindex: 0 }, text);

/** What it last did for this error in this project counts before what it has done elsewhere. */
function outcome(fix, tried) {
  if (tried) return tried.last_worked ? badge("worked here", "good") : badge("failed here", "bad");
  return fix.successes ? badge("not tried here") : badge("has never worked", "bad");
}

const insight = (each) => [
  memoryLink(each.id, each.summary),
  meta(
    badge(each.insight_type, each.priority === "high" ? "warn" : "plain"),
    each.evidence.map((id, index) => memoryLink(id, `evidence ${index + 1}`)),
  ),
];

function explained(error) {
  const fix = (each) => [
    memoryLink(each.id, each.description),
    meta(
      outcome(each, error.tried_here[each.id]),
      `overall: ${each.track_record}`,
      agent(each.agent_id),
      each.automatic && "seen by the hook",
    ),
    code(each.commands),
    code(each.code_change),
  ];
  const place = (each) =>
    h(
      "div.spread",
      null,
      chosenLink(here({ id: each.id }), each.id === error.id, each.project ?? "No project"),
      meta(plural(each.occurrences, "time"), errorState(each)),
    );
  const step = (each) => h("li", { key: each.id }, errorLink(each, each.id === error.id), " ", errorState(each));
  const commit = (each) =>
    meta(each.relation.replace("_", " "), h("code", null, each.commit.slice(0, 8)), each.subject);
  const part = (title, isShown, content) => isShown && [h("h3", null, title), content];
  const total = error.places.reduce((sum, each) => sum + each.occurrences, 0);
  return panel(
    "Error",
    h("p.text", null, errorTitle(error)),
    meta(errorState(error), error.project, error.branch, error.command && h("code", null, cut(error.command, 200))),
    part(
      `${plural(total, "time")} in ${error.places.length} projects`,
      error.places.length > 1,
      rows(error.places, place),
    ),
    part("Fixes", true, rows([...error.fixes, ...error.failed_fixes], fix, empty("No fix is known"))),
    part("Chain", error.chain.length > 0, h("ol.chain", null, error.chain.map(step))),
    part("Commits", error.commits.length > 0, error.commits.map(commit)),
    part("Output", true, code(error.output)),
  );
}

function Chosen({ id, isAskedFor }) {
  const state = useLoaded(() => read("explain_error", { error_id: id }));
  return loaded(state, explained, useRevealed(isAskedFor && Boolean(state.data)));
}

export function Errors({ values }) {
  const known = useLoaded(
    () => read("list_errors", { totalled: true, ...pageOf("offset", PAGE) }),
    [offsetOf("offset")],
  );
  const insights = useLoaded(() => read("insights", pageOf("insights", PAGE)), [offsetOf("insights")]);
  // The first stays chosen when another overtakes it.
  const first = useRef();
  const isListed = (id) => known.data?.items.some((error) => error.places.some((each) => each.id === id));
  if (!isListed(first.current)) first.current = known.data?.items[0]?.id;
  const id = values.id ?? first.current;
  const row = (error) =>
    errorSummary(
      error,
      error.places.some((each) => each.id === id),
      values,
    );
  const insightPanel = (listing) =>
    panel(
      "Insights",
      rows(listing.items, insight, empty("No insights yet", "Dreams draw them from errors that recur.")),
      pager("insights", listing, PAGE),
    );
  return loaded(known, (listing) =>
    id || offsetOf("offset")
      ? [
          columns(
            panel(
              "Most frequent",
              rows(listing.items, row, null, (error) => error.places.map((each) => each.id).sort()[0]),
              pager("offset", listing, PAGE),
            ),
            id && h(Chosen, { key: id, id, isAskedFor: Boolean(values.id) }),
            "even",
          ),
          loaded(insights, insightPanel),
        ]
      : empty("No errors have been recorded", "The hooks that `mindbus setup` installs record failed commands."),
  );
}
