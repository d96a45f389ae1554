// Recurring errors, their fixes and chains, and insights.

import { read } from "../api.js";
import { agent, badge, cut, empty, h, memoryLink, meta, more, panel, plural, route, rows, time } from "../dom.js";

const title = (error) => `${error.error_type}: ${error.message}`;
const state = (error) => badge(error.status, error.status === "open" ? "bad" : "good");
const errorLink = (error, chosen) =>
  h(
    "a.memory",
    { href: route("errors", { id: error.id }), "aria-current": error.id === chosen && "true" },
    cut(title(error), 160),
  );

const fix = (each) => [
  memoryLink(each.id, each.description),
  meta(
    badge(each.track_record, each.successes ? "good" : "bad"),
    agent(each.agent_id),
    each.automatic && "seen by the hook",
  ),
  [each.commands, each.code_change].map((code) => code && h("pre", null, cut(code, 1500))),
];

const insight = (each) => [
  memoryLink(each.id, each.summary),
  meta(
    badge(each.insight_type, each.priority === "high" ? "warn" : "plain"),
    "evidence:",
    each.evidence.map((id, index) => memoryLink(id, `${index + 1}`)),
  ),
];

function details(error) {
  const commit = (each) =>
    meta(each.relation.replace("_", " "), h("code", null, each.commit.slice(0, 8)), each.subject);
  return panel(
    "Error",
    h("p.text", null, title(error)),
    meta(state(error), error.project, error.branch, error.command && h("code", null, cut(error.command, 200))),
    h("h3", null, "Fixes"),
    rows([...error.fixes, ...error.failed_fixes], fix, empty("No fix is known")),
    error.chain.length > 0 && [
      h("h3", null, "Chain"),
      h(
        "ol.chain",
        null,
        error.chain.map((each) => h("li", null, errorLink(each, error.id), " ", state(each))),
      ),
    ],
    error.commits.length > 0 && [h("h3", null, "Commits"), error.commits.map(commit)],
    h("h3", null, "Output"),
    h("pre", { tabindex: 0 }, error.output),
  );
}

export async function errors({ id }) {
  const [known, insights] = await Promise.all([read("list_errors", { limit: 50 }), read("insights")]);
  const chosen = id ?? known.items[0]?.id;
  if (!chosen)
    return empty(
      "No errors have been recorded",
      "The hook that `mindbus setup claude-code` installs records failed commands.",
    );
  const listed = (error) => [
    errorLink(error, chosen),
    meta(state(error), plural(error.occurrences, "time"), error.project, time(error.last_seen)),
  ];
  return [
    h(
      "div.columns.even",
      null,
      panel("Most frequent", rows(known.items, listed), more(known.omitted)),
      details(await read("explain_error", { error_id: chosen })),
    ),
    panel(
      "Insights",
      rows(insights.items, insight, empty("No insights yet", "Dreams draw them from errors that recur.")),
      more(insights.omitted),
    ),
  ];
}
