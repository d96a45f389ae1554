// A memory's history: what each event did, in words, and how the text changed.

import { here, offsetOf } from "../address.js";
import { call } from "../api.js";
import { action, actions, done } from "../controls.js";
import { agent, badge, h, meta, panel, plural, rows, time, words } from "../pieces.js";
import { diffArrays } from "../vendor/jsdiff/diff/array.js";
import { useMemo } from "../vendor/preact/hooks.js";
import { lapseOf } from "./work.js";

const VERSIONS = 50;
const MOST_VERSIONS = 1000;
const CONTEXT = 120;
const FOLDED_FROM = 600;
const COMPARING_MILLISECONDS = 200;
const segmenter = new Intl.Segmenter([], { granularity: "word" });
const wordsOf = (text) => Array.from(segmenter.segment(text), (each) => each.segment);

export const versionsWanted = () => Math.min(offsetOf("versions") || VERSIONS, MOST_VERSIONS);

function deeds(version) {
  if (version.holder) return [badge(`claimed it as ${version.holder}`)];
  const either = (isSo, so, undone) => (isSo ? badge(so, "warn") : badge(undone, "good"));
  const told = {
    content: () => badge("changed the text"),
    deleted: () => (version.is_deleted ? badge("deleted it", "bad") : badge("restored it", "good")),
    archived: () => either(version.is_archived, "archived it", "brought it back from the archive"),
    superseded: () => either(version.is_superseded, "replaced it", "made it current again"),
    locked: () => badge(version.is_locked ? "locked it" : "unlocked it"),
    visibility: () => badge(`made it ${version.visibility}`),
    status: () => badge(`set it to ${words(version.status ?? "open")}`),
    assignee: () => badge(`reassigned it to ${version.assignee ?? "anyone"}`),
    depends_on: () => badge("changed what it waits for"),
    tags: () => badge(version.tags.length ? `tagged it ${version.tags.join(", ")}` : "removed its tags"),
  };
  if (!version.changed.length) return [badge("stored it")];
  return version.changed.map((name) => told[name]?.() ?? badge(`changed its ${words(name)}`));
}

const wholeText = (text) => h("details", null, h("summary", null, "The whole text"), h("p.quoted", null, text));

function Change({ before, after }) {
  const parts = useMemo(() => {
    const found = diffArrays(wordsOf(before), wordsOf(after), { timeout: COMPARING_MILLISECONDS });
    return (
      found ?? [
        { removed: true, value: [before] },
        { added: true, value: [after] },
      ]
    );
  }, [before, after]);
  let isShortened = false;
  function part({ added, removed, value }, index) {
    const text = [...value.join("")];
    if (added || removed) return h(added ? "ins" : "del", null, text.join(""));
    if (text.length <= 3 * CONTEXT) return text.join("");
    isShortened = true;
    const [start, end] = [index > 0 && text.slice(0, CONTEXT), index < parts.length - 1 && text.slice(-CONTEXT)];
    return [start && start.join(""), " … ", end && end.join("")];
  }
  const shown = parts.map(part);
  return [h("p.quoted.change", null, shown), isShortened && wholeText(after)];
}

function textOf(version, earlier) {
  if (earlier)
    return earlier.content !== version.content && h(Change, { before: earlier.content, after: version.content });
  return version.content.length > FOLDED_FROM ? wholeText(version.content) : h("p.quoted", null, version.content);
}

export function historyPanel({ id, versions, lapses, omitted }, isEditable) {
  const restore = (position) => async () =>
    done("That version is restored.", await call("restore_version", { memory_id: id, position }));
  function told(version, index) {
    const text = textOf(version, versions[index - 1]);
    const canRestore = isEditable && text && version.content !== versions.at(-1).content;
    const heading = meta(agent(version.agent_id), deeds(version), time(version.at));
    const button = canRestore && action("Restore this version", restore(version.position));
    return { id: version.position, at: version.at, shown: [h("div.spread", null, heading, button), text] };
  }
  const lapsed = (lapse) => ({
    id: `${lapse.holder} ${lapse.at}`,
    at: lapse.at,
    shown: h("p.lapse", null, lapseOf(lapse)),
  });
  const entries = [...lapses.map(lapsed), ...versions.map(told)].sort(
    (one, other) => new Date(one.at) - new Date(other.at),
  );
  const earlier =
    versionsWanted() < MOST_VERSIONS
      ? h("a.button", { href: here({ versions: 4 * versionsWanted() }) }, `Show ${plural(omitted, "earlier version")}`)
      : h("p.muted", null, `The time slider reaches ${plural(omitted, "earlier version")}.`);
  return panel(
    "History",
    rows(entries.toReversed(), (entry) => entry.shown),
    omitted > 0 && actions(earlier),
  );
}
