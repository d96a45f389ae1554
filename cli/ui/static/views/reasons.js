// Why a hit ranked where it did: in words, with the numbers behind a click.

import { h, listed } from "../pieces.js";

/** For each signal, what a hit is found by when it adds points, and why it is lower when it takes them away. */
const MEANINGS = {
  tokens: ["similar wording"],
  meaning: ["its meaning"],
  keywords: ["the same words"],
  neighbours: ["the turns around it"],
  sitting: ["its part of the conversation"],
  substance: ["how much it says", "it is only a short remark"],
  subject: ["its subject or writer", "it is about another subject or project"],
  time: ["its date", "it is from another time"],
  standing: ["being open or proven", "it is second-hand, has ended or has failed"],
  succession: ["correcting a note that matches", "a later note corrects it"],
  links: ["a link from a good match"],
  second_look: ["adding to the better hits", "it adds little to the better hits"],
  strength: ["being recent or often used", "it is old and little used"],
};
const BARS = {
  tokens: "similar wording",
  keywords: "same words",
  neighbours: "turns around it",
  sitting: "conversation",
  distinctness: "unlike the others",
  succession: "corrections",
  second_look: "adds to others",
};
const LEAST_TOLD = 0.5;
const LEAST_SHOWN = 0.05;
const MOST_TOLD = 3;

export const verdictOf = (score) =>
  score >= 0.8 ? ["strong", "good"] : score >= 0.5 ? ["likely", "plain"] : ["weak", "warn"];

function inWords({ score, explanation }) {
  const told = (sign) =>
    Object.entries(explanation.points)
      .filter(([name, value]) => sign * value >= LEAST_TOLD && MEANINGS[name]?.[+(sign < 0)])
      .sort(([, one], [, other]) => sign * (other - one))
      .slice(0, MOST_TOLD)
      .map(([name]) => MEANINGS[name][+(sign < 0)]);
  const [raised, lowered] = [told(1), told(-1)];
  // Every text is a little like every question, which is no reason.
  const found = score < 0.2 || !raised.length ? "It has little to do with the question" : `Found by ${listed(raised)}`;
  return `${found}.${lowered.length ? ` Lower because ${listed(lowered)}.` : ""}`;
}

function bar(name, share, figure, tone) {
  const fill = h(`span.fill.${tone}`, { style: { width: `${Math.min(Math.abs(share), 1) * 100}%` } });
  return h("div.bar", null, h("span", null, name), h("span.track", null, fill), h("span.figure", null, figure));
}

export function reasons(hit, mostPoints) {
  const { points, strength } = hit.explanation;
  const signal = ([name, value]) =>
    bar(
      BARS[name] ?? name,
      value / mostPoints,
      `${value > 0 ? "+" : ""}${value.toFixed(1)}`,
      value > 0 ? "good" : "bad",
    );
  return h(
    "details.reasons",
    null,
    h("summary", null, inWords(hit)),
    h(
      "div.bars",
      null,
      bar("score", hit.score, hit.score.toFixed(2), "plain"),
      Object.entries(points)
        .filter(([, value]) => Math.abs(value) >= LEAST_SHOWN)
        .map(signal),
      bar("strength", strength, strength.toFixed(2), "plain"),
    ),
  );
}
