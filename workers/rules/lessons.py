"""Drawing rules and insights from one audience's errors, fixes and modules. Audiences are never mixed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mindbus.core.times import DAY
from mindbus.families.code import Learned
from mindbus.families.failures import Fix
from mindbus.families.memories import Storing
from mindbus.families.records import SALIENCE_BY_URGENCY, MemoryMarked
from mindbus.projections.families import failures
from mindbus.projections.reads import lookup
from mindbus.projections.store.view import View
from mindbus.workers.readers.patterns import pattern_for
from mindbus.workers.rules.audiences import derive
from mindbus.workers.rules.deciding import Events, State
from mindbus.workers.rules.keeping import details_of, existing, keep_one, rewrite, was_deleted
from mindbus.workers.rules.remembering import Draft

RECURRING = 3
LEAST_CONFIDENCE, WITHDRAWN_BELOW = 0.6, 0.2
FAILING_BELOW = 0.3
CRITICAL_FAILED_FIXES = 4
GAP_OCCURRENCES = 5
TEMPLATE_PROJECTS = 3
WEEK = 7 * DAY
RISE, FALL = 1.5, 0.7
# Fewer errors than this in two weeks show no trend.
TREND_ERRORS = 8
QUALITY_DROP = 0.15
MOST_EVIDENCE = 10
_CODE_LANGUAGES = ("python", "rust", "go", "java")

Fields = dict[str, Any]


@dataclass(frozen=True)
class Lesson:
    """One that is not `is_established` is kept up if it exists, but not begun."""

    kind: str
    identity: str
    text: str
    details: Fields
    project: str | None = None
    is_established: bool = True


def learn(state: State, audience: str, *, afresh: bool = False) -> Events[Learned]:
    """A lesson that was deleted, or undone with its dream, is drawn again only `afresh`."""
    view, learned, standing = state.view, Learned(), set()
    for lesson in _lessons(view, audience):
        draft = Draft(lesson.kind, lesson.text, lesson.details | {"learned": True}, "active", audience, lesson.identity)
        may_begin = lesson.is_established and (afresh or not was_deleted(state.view, draft))
        if lesson.identity in standing or not (may_begin or existing(state, draft)):
            continue
        urgency = lesson.details.get("severity") or lesson.details["priority"]
        memory_id, known = yield from keep_one(
            state, Storing(), lesson.project, draft, salience=SALIENCE_BY_URGENCY[urgency]
        )
        standing |= {lesson.identity, memory_id}
        before = details_of(known) if known else {}
        emitted = len(state.events)
        if known:
            yield from rewrite(state, known, lesson.text, before | lesson.details)
        if known and known["status"] == "expired":
            yield MemoryMarked(id=memory_id, status="active")
        yield from derive(
            state, memory_id, [each for each in lesson.details["evidence"] if each not in before.get("evidence", ())]
        )
        learned.added += not known
        learned.updated += bool(known) and len(state.events) > emitted
    for kind in ("rule", "insight"):
        for fields in _all(view, kind, audience):
            if fields.get("learned") and fields["status"] == "active" and fields["id"] not in standing:
                yield MemoryMarked(id=fields["id"], status="expired")
                learned.withdrawn += 1
    return learned


def _all(view: View, kind: str, audience: str) -> list[Fields]:
    keys, _ = lookup.select(view, kind, "m.audience = :audience", "m.key", audience=audience)
    return failures.error_fields(view, keys) if kind == "error" else lookup.with_details(view, keys)


def _lessons(view: View, audience: str) -> Iterator[Lesson]:
    errors = _all(view, "error", audience)
    fixes = {each["id"] for each in _all(view, "solution", audience)}
    for alike in _grouped(errors, "fingerprint"):
        keys = [each["key"] for each in alike]
        tried = [fix for fix in failures.fixes_tried_on(view, keys, audience=audience) if fix.id in fixes]
        yield from _from_error(
            view, alike, sorted(tried, key=lambda fix: (fix.failures - fix.successes, fix.created_at))
        )
    for alike in _grouped(errors, "project"):
        yield from _trends(view, alike)
    for alike in _grouped([each for each in _all(view, "module", audience) if each["sketch"]], "structure"):
        projects = sorted({each["project"] or "none" for each in alike})
        if len(projects) >= TEMPLATE_PROJECTS:
            summary = f"The module {alike[0]['name']} is repeated in {', '.join(projects)}. It could be a library."
            yield _insight("template", alike[0]["structure"], "medium", summary, [each["id"] for each in alike])


def _grouped(found: list[Fields], name: str) -> list[list[Fields]]:
    groups = defaultdict(list)
    for each in found:
        groups[each.get(name)].append(each)
    return list(groups.values())


def _from_error(view: View, alike: list[Fields], fixes: list[Fix]) -> Iterator[Lesson]:
    first, ids = alike[0], [each["id"] for each in alike][: MOST_EVIDENCE - 2]
    name, count = first["content"][:200], sum(each["occurrences"] for each in alike)
    language = first["language"] if first["language"] in _CODE_LANGUAGES else None
    working = [fix for fix in fixes if _rate(fix) >= FAILING_BELOW]
    if count >= RECURRING and working:
        best = working[0]
        confidence = round(0.6 * _rate(best) + 0.4 * min(count / 10, 1), 2)
        pattern = pattern_for(_lines(best, "-")) or pattern_for([first["source_line"]])
        if pattern and confidence >= WITHDRAWN_BELOW:
            message = f"Code like this has led to {name}. What fixed it: {best.description[:300]}"
            details = {"pattern": pattern, "message": message, "severity": "medium", "confidence": confidence}
            details |= {"language": language, "evidence": [best.id, *ids]}
            yield Lesson("rule", first["fingerprint"], message, details, None, confidence >= LEAST_CONFIDENCE)
    for fix in fixes:
        all_fail = count >= RECURRING and len(fixes) >= 2 and not working
        pattern = pattern_for(_lines(fix, "+")) or pattern_for((fix.commands or "").splitlines())
        if pattern and _rate(fix) < FAILING_BELOW and (all_fail or fix.failures >= RECURRING):
            message = f"This does not fix {name}: it {fix.track_record}."
            severity = "critical" if all_fail and len(fixes) >= CRITICAL_FAILED_FIXES else "high"
            details = {"pattern": pattern, "message": message, "severity": severity, "is_antipattern": True}
            details |= {"confidence": round(1 - _rate(fix), 2), "evidence": [fix.id, *ids]}
            yield Lesson("rule", f"{first['fingerprint']} {fix.id}", message, details)
    still_open = [each for each in alike if each["status"] == "open"]
    if still_open and not working and (count >= GAP_OCCURRENCES or len(fixes) >= 2):
        tried = f"none of its {len(fixes)} fixes works" if fixes else "has no known fix"
        summary = f"{name} came {count} times, and {tried}."
        yield _insight("gap", first["fingerprint"], "high", summary, [*ids, *(fix.id for fix in fixes)])
    for fix in working[:1]:
        untried = [each for each in still_open if fix.id not in failures.tries_on(view, each["key"])]
        waiting = sorted({each["project"] for each in untried} - {None, fix.project})
        if waiting or (fix.projects > 1 and len({each["project"] for each in alike}) > 1):
            outlook = f" It may help in {', '.join(waiting)}, where the error is open." if waiting else ""
            summary = f"A fix for {name} {fix.track_record}: {fix.description[:300].rstrip('.')}.{outlook}"
            yield _insight("transfer", first["fingerprint"], "high" if waiting else "low", summary, [fix.id, *ids])


def _trends(view: View, errors: list[Fields]) -> Iterator[Lesson]:
    project = errors[0]["project"]
    where = f"in {project}" if project else "outside any project"
    weeks = [
        failures.activity(view, [each["key"] for each in errors], view.now - ago, view.now - ago + WEEK + 1)
        for ago in (WEEK, 2 * WEEK + 1)
    ]
    (count, rate), (count_before, rate_before) = weeks
    evidence = [each["id"] for each in sorted(errors, key=lambda each: -each["occurrences"])]
    if count_before and count + count_before >= TREND_ERRORS and not FALL < count / count_before < RISE:
        is_rise = count > count_before
        summary = f"Errors {where} {'rose' if is_rise else 'fell'} from {count_before} to {count} a week."
        yield _insight("trend", f"errors {project}", "high" if is_rise else "low", summary, evidence, project)
    if rate is not None and rate_before is not None and rate <= rate_before - QUALITY_DROP:
        summary = f"Fixes {where} worked {rate:.0%} of the time this week, after {rate_before:.0%} the week before."
        yield _insight("trend", f"fixes {project}", "medium", summary, evidence, project)


def _insight(
    sort: str, identity: str, priority: str, summary: str, evidence: list[str], project: str | None = None
) -> Lesson:
    details = {"insight_type": sort, "priority": priority, "summary": summary, "evidence": evidence[:MOST_EVIDENCE]}
    return Lesson("insight", f"{sort} {identity}", summary, details, project)


def _rate(fix: Fix) -> float:
    return fix.successes / (fix.successes + fix.failures or 1)


def _lines(fix: Fix, sign: str) -> list[str]:
    lines = (fix.code_change or "").splitlines()
    return [line[1:] for line in lines if line.startswith(sign) and not line.startswith(3 * sign)]
