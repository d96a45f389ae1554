"""Rules, insights, suggestions and exploring."""

import time
from functools import partial

from mindbus.core.replies import Receipt
from mindbus.core.times import DAY
from mindbus.errors import InvalidInput
from mindbus.families.code import FindReusableCode
from mindbus.families.failures import QueryError
from mindbus.families.graph import FindPath, Neighbors
from mindbus.families.learning import (
    CheckCode,
    Connections,
    Exploration,
    Explore,
    Insight,
    Insights,
    Learn,
    Learned,
    ListInsights,
    ListNotifications,
    Notifications,
    RateInsight,
    Reached,
    Rule,
    RuleAdd,
    RuleList,
    Rules,
    RuleUpdate,
    RuleWarning,
    RuleWarnings,
    Suggest,
    Suggestions,
)
from mindbus.families.recall import Recall
from mindbus.families.records import SALIENCE_BY_URGENCY, URGENCIES, Brief, MemoryMarked
from mindbus.projections import lookup, records
from mindbus.projections.families import failures, links
from mindbus.projections.search.selection import Selection
from mindbus.redaction import redact
from mindbus.workers.call import Call, handles
from mindbus.workers.code.grammars import language_of
from mindbus.workers.decision import Decision, visible_key
from mindbus.workers.failures import lessons
from mindbus.workers.failures.patterns import compiled
from mindbus.workers.handlers.code import find_reusable_code
from mindbus.workers.handlers.failures import query_error
from mindbus.workers.handlers.graph import find_path
from mindbus.workers.records import details_of, keep_one, record_of, rewrite
from mindbus.workers.remembering import Parts
from mindbus.workers.searching import search

RELEVANT = 0.4
CHECK_SECONDS = 0.5
LEAST_ACTIVATION = 0.1
MOST_FOLLOWED = 500
MOST_IN_A_GROUP = 10
SUGGESTED = 3
SHOWN_CHARACTERS = 300
NEWS_FOR = 7 * DAY
_PROSE_SUFFIXES = (".md", ".mdx", ".rst", ".txt")
_GROUPS = {"solution": "fixes", "error": "errors", "module": "modules", "rule": "rules", "insight": "insights"}
_ACTIVE = f"m.status = 'active' AND coalesce({records.detail('rating')}, 0) >= 0"
_MOST_URGENT = "salience DESC, m.key DESC"


@handles
def rule_add(call: Call, request: RuleAdd) -> Receipt:
    compiled(request.pattern)
    if secrets := [] if request.allow_secrets else redact(request.pattern)[1]:
        raise InvalidInput(f"pattern: it seems to hold {secrets[0]}. Describe its form instead, or use allow_secrets.")
    project = request.project or call.default_project()
    details = {
        name: getattr(request, name) for name in ("pattern", "message", "severity", "language", "is_antipattern")
    }

    def decide(decision: Decision) -> Receipt:
        parts = Parts(details, "active", identity=ascii(details))
        salience = SALIENCE_BY_URGENCY[request.severity]
        rule_id, _ = keep_one(
            decision, request, project, "rule", request.message, parts, salience=salience, memory_type="semantic"
        )
        return Receipt(id=rule_id)

    return call.commit(Receipt, decide)


@handles
def rule_list(call: Call, request: RuleList) -> Rules:
    with call.view() as view:
        where = "m.status = 'active' OR (:include_disabled AND m.status = 'disabled')"
        keys, omitted = records.select(view, "rule", where, _MOST_URGENT, **vars(request))
        return Rules(items=records.read(view, keys, call.now(), Rule), omitted=omitted)


@handles
def rule_update(call: Call, request: RuleUpdate) -> Receipt:
    def decide(decision: Decision) -> Receipt:
        if record_of(decision, request.rule_id, "rule")["status"] != request.status:
            decision.emit(MemoryMarked(id=request.rule_id, status=request.status))
        return Receipt(id=request.rule_id)

    return call.commit(Receipt, decide)


@handles
def check_code(call: Call, request: CheckCode) -> RuleWarnings:
    path, code = str(request.file_path or ""), request.source_code.encode()
    if path.lower().endswith(_PROSE_SUFFIXES):
        return RuleWarnings(items=[])
    with call.view() as view:
        where = f"m.status = 'active' AND (:any OR coalesce({records.detail('language')}, :language) = :language)"
        keys, _ = records.select(view, "rule", where, _MOST_URGENT, any=not path, language=language_of(path) or "")
        rules = records.fields(view, keys, call.now())
    deadline, found = time.monotonic() + CHECK_SECONDS, []
    for checked, rule in enumerate(rules):
        if time.monotonic() > deadline:
            call.warn(f"{len(rules) - checked:,} rules were not checked in time. Check a smaller piece of code.")
            break
        if match := compiled(rule["pattern"]).search(code):
            line, matched = code.count(b"\n", 0, match.start()) + 1, match[0][:200].decode(errors="ignore")
            found.append(RuleWarning.model_validate(rule | {"line": line, "matched": matched}))
    return RuleWarnings(items=found[: request.limit], omitted=len(found[request.limit :]))


@handles
def learn(call: Call, request: Learn) -> Learned:
    with call.view() as view:
        audiences = view.audiences_in_use
    parts = [call.commit(Learned, partial(lessons.learn, audience=each), part=each) for each in audiences]
    return Learned(**{name: sum(getattr(part, name) for part in parts) for name in ("added", "updated", "withdrawn")})  # type: ignore[arg-type]


@handles
def insights(call: Call, request: ListInsights) -> Insights:
    where = f"""{_ACTIVE} AND (:type IS NULL OR {records.detail("insight_type")} = :type)
        AND {records.detail("priority")} IN (SELECT value FROM json_each(:priorities))"""
    priorities = list(URGENCIES[: URGENCIES.index(request.priority or "low") + 1])
    with call.view() as view:
        keys, omitted = records.select(
            view, "insight", where, _MOST_URGENT, limit=request.limit, type=request.type, priorities=priorities
        )
        return Insights(items=records.read(view, keys, call.now(), Insight), omitted=omitted)


@handles
def rate_insight(call: Call, request: RateInsight) -> Receipt:
    def decide(decision: Decision) -> Receipt:
        row = record_of(decision, request.insight_id, "insight")
        rewrite(decision, row, row["content"], details_of(row) | {"rating": request.rating, "comment": request.comment})
        return Receipt(id=row["id"])

    return call.commit(Receipt, decide)


@handles
def suggest(call: Call, request: Suggest) -> Suggestions:
    diagnosed = query_error(call, QueryError(request.context, limit=SUGGESTED))
    modules = find_reusable_code(call, FindReusableCode(request.context, limit=SUGGESTED))
    matched = check_code(call, CheckCode(request.context, limit=SUGGESTED))
    hits = search(call, Recall(request.context, kinds=["rule", "insight"], min_score=RELEVANT))
    active = [vars(hit) | hit.details for hit in hits if hit.status == "active" and hit.details.get("rating") != -1]
    rules = {each["id"]: each for each in [*map(vars, matched), *(each for each in active if each["kind"] == "rule")]}
    with call.view(catch_up=False) as view:
        errors = list(lookup.keys_of(view, (each.id for each in diagnosed.matches)).values())
        fixes = diagnosed.fixes or [fix for fix in failures.fixes_tried_on(view, errors, call.now()) if fix.successes]
    return Suggestions(
        fixes=fixes[:SUGGESTED],
        modules=[each for each in modules if (each.score or 0) >= RELEVANT],
        rules=[Rule.model_validate(each) for each in rules.values()][:SUGGESTED],
        insights=[Insight.model_validate(each) for each in active if each["kind"] == "insight"][:SUGGESTED],
    )


@handles
def explore(call: Call, request: Explore) -> Exploration:
    if not (request.query or request.node_id):
        raise InvalidInput("There is nothing to start from. Give query or node_id.")
    hits = search(call, Recall(request.query, min_score=RELEVANT), by_relevance_alone=True) if request.query else []
    scores = {hit.id: hit.score for hit in hits}
    exploration = Exploration()
    with call.view() as view:
        starts = {key: scores[memory_id] for memory_id, key in lookup.keys_of(view, scores).items()}
        edge = reached = starts | ({visible_key(view, request.node_id): 1} if request.node_id else {})
        for _ in range(request.max_depth):
            further: dict[int, float] = {}
            for key, other, _, weight, *_ in links.all_at(view, list(edge), call.now(), MOST_FOLLOWED):
                if edge[key] * weight > max(reached.get(other, LEAST_ACTIVATION), further.get(other, 0)):
                    further[other] = edge[key] * weight
            edge, reached = further, reached | further
        ordered = Selection().among(view, sorted(reached, key=lambda key: -reached[key]))
        for fields in lookup.describe(view, ordered, call.now()):
            group = getattr(exploration, _GROUPS.get(fields["kind"], "others"))
            if len(group) < MOST_IN_A_GROUP and fields["id"] != request.node_id:
                shown = {
                    "content": fields["content"][:SHOWN_CHARACTERS],
                    "activation": round(reached[fields["key"]], 3),
                }
                group.append(Reached.model_validate(fields | shown))
    return exploration


@handles
def connections(call: Call, request: Connections) -> Neighbors:
    return find_path(call, FindPath(request.from_id, request.to_id))


@handles
def notifications(call: Call, request: ListNotifications) -> Notifications:
    where, now = f"{_ACTIVE} AND {records.detail('learned')} AND m.created_at > :since", call.now()
    with call.view() as view:
        keys = [
            key for kind in ("rule", "insight") for key in records.select(view, kind, where, since=now - NEWS_FOR)[0]
        ]
        newest = sorted(keys, reverse=True)[: 2 * MOST_IN_A_GROUP]
        return Notifications(items=records.read(view, newest, now, Brief), omitted=len(keys) - len(newest))
