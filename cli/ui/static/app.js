// The page around the views: signing in, the menu, the theme and notices.

import { address, here, route } from "./address.js";
import { Dialog } from "./controls.js";
import { follow } from "./following.js";
import { notify, page, show } from "./page.js";
import { agent, empty, h, time, withCode } from "./pieces.js";
import { arrive } from "./scrolling.js";
import { signIn } from "./session.js";
import { Timeline } from "./timeline.js";
import { render } from "./vendor/preact/preact.js";
import { Attention } from "./views/attention.js";
import { Conversations } from "./views/conversations.js";
import { Dreams } from "./views/dreams.js";
import { Errors } from "./views/errors.js";
import { Graph } from "./views/graph.js";
import { Hooks } from "./views/hooks.js";
import { Live } from "./views/live.js";
import { Memory } from "./views/memory.js";
import { Search } from "./views/search.js";
import { Team } from "./views/team.js";

const MENU = { Attention, Team, Search, Graph, Errors, Hooks, Conversations, Dreams, Live };
const VIEWS = { ...MENU, Memory };
const root = document.documentElement;
const titleOf = (view) => Object.keys(VIEWS).find((title) => title.toLowerCase() === view) ?? "Attention";
let shownPage = null;

function header(current) {
  const link = (title) =>
    h("a", { href: route(title.toLowerCase()), "aria-current": title === current ? "page" : null }, title);
  const other = root.dataset.theme === "dark" ? "Light" : "Dark";
  function switchTheme() {
    localStorage.setItem("theme", (root.dataset.theme = other.toLowerCase()));
    draw();
  }
  return h(
    "header",
    null,
    h(
      "a.brand",
      { href: route("attention") },
      h("img", { src: "icon.svg", alt: "", width: 24, height: 24 }),
      "mindbus",
    ),
    h("nav", { "aria-label": "Views" }, Object.keys(MENU).map(link)),
    h("button", { type: "button", onClick: switchTheme }, other),
  );
}

function notices() {
  const { lost, lostAt, notice } = page;
  const dismiss = h("button", { type: "button", onClick: () => show({ notice: null }) }, "Dismiss");
  const advice = " stays on the page until it is back. Any agent's call starts it, and so does `mindbus ui`.";
  return h(
    "div.notices",
    { role: "status" },
    lost &&
      lost.code !== "unauthenticated" &&
      h(
        "p.notice.bad",
        { id: "lost" },
        h("span", null, `${lost.message} What it said before `, time(lostAt), withCode(advice)),
      ),
    notice && h(`p.notice.${notice.tone}`, { id: "notice" }, h("span", null, notice.text), dismiss),
  );
}

function draw() {
  const { view, values } = address();
  const title = titleOf(view);
  const isSignedIn = page.lost?.code !== "unauthenticated";
  // Another time, or another's eyes, begin afresh, so that nothing is ever shown under the wrong name.
  const key = JSON.stringify([title, values.at, title !== "Search" && values.as, title === "Memory" && values.id]);
  const eyes =
    values.as &&
    title !== "Search" &&
    h(
      "p.eyes",
      null,
      "As ",
      agent(values.as),
      " sees it. ",
      h("a", { href: here({ as: null }) }, "See it as the owner"),
    );
  const content = isSignedIn
    ? h(VIEWS[title], { values, key })
    : empty("Not signed in", "Run `mindbus ui`, and open the link that it prints.");
  document.title = `${title} · mindbus`;
  render(
    [
      header(title),
      isSignedIn && h(Timeline),
      h("main", { "data-view": title.toLowerCase() }, h("h1", null, title), eyes, content),
      notices(),
      page.dialog && h(Dialog, page.dialog),
    ],
    document.querySelector("#app"),
  );
}

function navigate() {
  if (location.hash.startsWith("#sign-in=")) return location.reload();
  const { view, values } = address();
  const next = JSON.stringify([view, ["memory", "graph"].includes(view) && values.id]);
  arrive(next !== shownPage);
  if (shownPage && next !== shownPage) Object.assign(page, { notice: page.notice?.outlastsPage ? page.notice : null });
  shownPage = next;
  show({ dialog: null });
}

function onKey(event) {
  const isTyping = event.target.closest("input:not([type=range]), textarea, select, dialog");
  const title = event.key === "/" ? "Search" : Object.keys(MENU)[Number(event.key) - 1];
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !title) return;
  event.preventDefault();
  if (titleOf(address().view) !== title) location.hash = route(title.toLowerCase());
  document.querySelector("#query")?.focus();
}

const darkness = matchMedia("(prefers-color-scheme: dark)");
const setTheme = () => (root.dataset.theme = localStorage.getItem("theme") ?? (darkness.matches ? "dark" : "light"));
setTheme();
darkness.addEventListener("change", () => setTheme() && draw());
const code = location.hash.match(/^#sign-in=(.*)/)?.[1];
if (code) {
  history.replaceState(null, "", "#/attention");
  await signIn(code).catch((error) => notify(error.message, "bad"));
}
addEventListener("keydown", onKey);
addEventListener("redraw", draw);
addEventListener("hashchange", navigate);
follow();
navigate();
