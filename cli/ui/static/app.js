// Signing in, routing, the time slider, the theme, and following the log.

import { Refusal, call, clock, signIn } from "./api.js";
import { empty, fullTime, h, present } from "./dom.js";
import { notify } from "./shell.js";
import { dreams } from "./views/dreams.js";
import { errors } from "./views/errors.js";
import { graph } from "./views/graph.js";
import { live } from "./views/live.js";
import { memory } from "./views/memory.js";
import { search } from "./views/search.js";
import { team } from "./views/team.js";

const VIEWS = { live, search, memory, graph, team, errors, dreams };
// The others hold a reader's place or half-made edit, and are drawn again only on request.
const FOLLOWING_THE_LOG = new Set(["live", "team", "errors", "dreams"]);
const DISCONNECTED = "The server does not answer. If it was stopped or restarted, run `mindbus ui` for a new link.";
const [main, slider, moment, toNow, themeButton] = ["main", "#slider", "#moment", "#to-now", "#theme"].map((each) =>
  document.querySelector(each),
);
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
let latestDrawing = 0;

function address() {
  const [name, query] = location.hash.slice(2).split("?");
  return { name: Object.hasOwn(VIEWS, name) ? name : "live", values: Object.fromEntries(new URLSearchParams(query)) };
}

function explained(error) {
  if (!(error instanceof Refusal)) return empty("Disconnected", DISCONNECTED);
  if (error.code === "unauthenticated")
    return empty("Not signed in", "Run `mindbus ui`, and open the link that it prints.");
  return empty(
    error.code === "not_found" && clock.asOf ? "That was not there yet" : "That cannot be shown",
    error.message,
  );
}

async function draw() {
  const { name, values } = address();
  const drawing = ++latestDrawing;
  main.setAttribute("aria-busy", "true");
  const content = await VIEWS[name](values).catch(explained);
  if (drawing !== latestDrawing) return;
  const title = name[0].toUpperCase() + name.slice(1);
  const stops = () => [...main.querySelectorAll("a, button, input, select, textarea, summary")];
  const focused = main.dataset.view === name ? stops().indexOf(document.activeElement) : -1;
  const focusedId = document.activeElement.id;
  main.replaceChildren(h("h1", null, title), ...present(content));
  // Drawing again must not take the keyboard's place away.
  (focused < 0 ? main.querySelector("[data-first]") : (document.getElementById(focusedId) ?? stops()[focused]))?.focus({
    preventScroll: true,
  });
  main.dataset.view = name;
  main.removeAttribute("aria-busy");
  document.title = `${title} · mindbus`;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
}

function showHead(position) {
  slider.max = position;
  if (clock.asOf === null) slider.value = position;
  document.querySelector("#timeline").hidden = position < 2;
}

async function travelTo(position) {
  clock.asOf = position < Number(slider.max) ? position : null;
  slider.value = position;
  toNow.hidden = clock.asOf === null;
  document.body.classList.toggle("past", clock.asOf !== null);
  await Promise.all([draw(), labelMoment()]);
}

async function labelMoment() {
  const position = Number(slider.value);
  const events =
    position < Number(slider.max) ? await call("log", { after: position - 1, limit: 1 }).catch(() => null) : null;
  if (position !== Number(slider.value)) return;
  moment.textContent = events?.items.length
    ? `${fullTime(events.items[0].at)} · event ${position.toLocaleString()}`
    : "Now";
  slider.ariaValueText = moment.textContent;
}

async function follow() {
  let position = null;
  let isLost = false;
  while (true) {
    try {
      // Waking up now and then keeps lag and health current, too.
      if (position !== null && !isLost) await call("log", { after: position, limit: 1, wait: 10 });
      const head = (await call("log", { limit: 1 })).position;
      showHead(head);
      if (isLost) notify("");
      const isChoosing = document.activeElement.matches("select:hover") || !getSelection().isCollapsed;
      const isFollowing = clock.asOf === null && FOLLOWING_THE_LOG.has(address().name);
      if (isLost || (isFollowing && !isChoosing)) await draw();
      [position, isLost] = [head, false];
      await pause(500);
    } catch (error) {
      if (error.code === "unauthenticated") return;
      notify(error instanceof Refusal ? error.message : DISCONNECTED, "bad");
      isLost = true;
      await pause(2000);
    }
  }
}

function applyTheme(theme) {
  document.documentElement.dataset.theme = theme;
  themeButton.textContent = theme === "dark" ? "Light" : "Dark";
}

function onKey(event) {
  if (
    event.target.closest("input:not([type=range]), textarea, select, dialog") ||
    event.ctrlKey ||
    event.metaKey ||
    event.altKey
  )
    return;
  const link = document.querySelectorAll("nav a")[event.key === "/" ? 1 : Number(event.key) - 1];
  if (link) {
    event.preventDefault();
    location.hash = link.hash;
    main.querySelector("[data-first]")?.focus();
  }
}

async function useLink() {
  const code = location.hash.match(/^#sign-in=(.*)/)?.[1];
  if (code) {
    history.replaceState(null, "", "#/live");
    await signIn(code).catch((error) => notify(error.message, "bad"));
  }
}

applyTheme(localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));
themeButton.onclick = () => {
  localStorage.setItem("theme", themeButton.textContent.toLowerCase());
  applyTheme(localStorage.getItem("theme"));
};
slider.oninput = labelMoment;
slider.onchange = () => travelTo(Number(slider.value));
toNow.onclick = () => travelTo(Number(slider.max));
addEventListener("keydown", onKey);
addEventListener("refresh", draw);
addEventListener("hashchange", () => (location.hash.startsWith("#sign-in=") ? location.reload() : draw()));
await useLink();
await draw();
follow();
