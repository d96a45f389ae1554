"""Rules, insights, suggestions and exploring."""

from mindbus.compat import learning as declared
from mindbus.compat.code import FindReusableCode
from mindbus.compat.graph import FindPath, Neighbor
from mindbus.compat.learning import Exploration, Insight, Reached, Suggestions
from mindbus.core.replies import Listing, Receipt
from mindbus.core.times import DAY
from mindbus.errors import InvalidInput
from mindbus.families.code import Learned, Rule, RuleWarning
from mindbus.families.failures import QueryError
from mindbus.families.recall import Recall
from mindbus.families.records import SALIENCE_BY_URGENCY, URGENCIES, Brief, MemoryMarked
from mindbus.projections.families import failures, links
from mindbus.projections.indexes.selection import Selection
from mindbus.projections.reads import lookup
from mindbus.projections.store.view import View, reads
from mindbus.redaction import redact
from mindbus.workers.compat.code import find_reusable_code
from mindbus.workers.compat.graph import find_path
from mindbus.workers.handlers.code import MOST_URGENT, matching_rules
from mindbus.workers.handlers.failures import query_error
from mindbus.workers.readers.patterns import compiled
from mindbus.workers.rules import lessons
from mindbus.workers.rules.deciding import Events, State, rule, visible_key
from mindbus.workers.rules.keeping import details_of, keep_one, record_of, rewrite
from mindbus.workers.rules.remembering import Draft
from mindbus.workers.runtime.call import Call
from mindbus.workers.runtime.dispatch import handles
from mindbus.workers.runtime.searching import Search

RELEVANT = 0.4
LEAST_ACTIVATION = 0.1
MOST_FOLLOWED = 500
MOST_IN_A_GROUP = 10
SUGGESTED = 3
SHOWN_CHARACTERS = 300
NEWS_FOR = 7 * DAY
_GROUPS = {"solution": "fixes", "error": "errors", "module": "modules", "rule": "rules", "insight": "insights"}
_ACTIVE = f"m.status = 'active' AND coalesce({lookup.detail('rating')}, 0) >= 0"


@rule
def rule_add(state: State, request: declared.RuleAdd, project: str | None) -> Events[Receipt]:
    compiled(request.pattern)
    if secrets := [] if request.allow_secrets else redact(request.pattern)[1]:
        raise InvalidInput(f"pattern: it seems to hold {secrets[0]}. Describe its form instead, or use allow_secrets.")
    details = {
        name: getattr(request, name) for name in ("pattern", "message", "severity", "language", "is_antipattern")
    }
    draft = Draft("rule", request.message, details, "active", identity=ascii(details))
    salience = SALIENCE_BY_URGENCY[request.severity]
    rule_id, _ = yield from keep_one(state, request, project, draft, salience=salience)
    return Receipt(id=rule_id)


@reads
def rule_list(view: View, request: declared.RuleList) -> Listing[Rule]:
    where = "m.status = 'active' OR (:include_disabled AND m.status = 'disabled')"
    keys, omitted = lookup.select(view, "rule", where, MOST_URGENT, **vars(request))
    return Listing[Rule](items=lookup.read_as(view, keys, Rule), omitted=omitted)


@rule
def rule_update(state: State, request: declared.RuleUpdate) -> Events[Receipt]:
    if record_of(state, request.rule_id, "rule")["status"] != request.status:
        yield MemoryMarked(id=request.rule_id, status=request.status)
    return Receipt(id=request.rule_id)


@handles
def check_code(call: Call, request: declared.CheckCode) -> Listing[RuleWarning]:
    return matching_rules(call, request.source_code, str(request.file_path or ""), request.limit)


@handles
def learn(call: Call, request: declared.Learn) -> Learned:
    with call.view() as view:
        audiences = view.audiences_in_use
    parts = [call.commit(lessons.learn, each, part=each) for each in audiences]
    return Learned(**{name: sum(getattr(part, name) for part in parts) for name in ("added", "updated", "withdrawn")})  # type: ignore[arg-type]


@reads
def insights(view: View, request: declared.ListInsights) -> Listing[Insight]:
    where = f"""{_ACTIVE} AND (:type IS NULL OR {lookup.detail("insight_type")} = :type)
        AND {lookup.detail("priority")} IN (SELECT value FROM json_each(:priorities))"""
    priorities = list(URGENCIES[: URGENCIES.index(request.priority or "low") + 1])
    keys, omitted = lookup.select(
        view,
        "insight",
        where,
        MOST_URGENT,
        limit=request.limit,
        offset=request.offset,
        type=request.type,
        priorities=priorities,
    )
    return Listing[Insight](items=lookup.read_as(view, keys, Insight), omitted=omitted)


@rule
def rate_insight(state: State, request: declared.RateInsight) -> Events[Receipt]:
    row = record_of(state, request.insight_id, "insight")
    yield from rewrite(
        state, row, row["content"], details_of(row) | {"rating": request.rating, "comment": request.comment}
    )
    return Receipt(id=row["id"])


@handles
def suggest(call: Call, request: declared.Suggest, search: Search) -> Suggestions:
    diagnosed = query_error(call, QueryError(request.context, limit=SUGGESTED), search)
    modules = find_reusable_code(call, FindReusableCode(request.context, limit=SUGGESTED), search)
    matched = matching_rules(call, request.context, "", SUGGESTED)
    hits = search(Recall(request.context, kinds=["rule", "insight"], min_score=RELEVANT))
    active = [vars(hit) | hit.details for hit in hits if hit.status == "active" and hit.details.get("rating") != -1]
    rules = {each["id"]: each for each in [*map(vars, matched), *(each for each in active if each["kind"] == "rule")]}
    with call.view(catch_up=False) as view:
        errors = list(lookup.keys_of(view, (each.id for each in diagnosed.matches)).values())
        fixes = diagnosed.fixes or [fix for fix in failures.fixes_tried_on(view, errors) if fix.successes]
    return Suggestions(
        fixes=fixes[:SUGGESTED],
        modules=[each for each in modules if (each.score or 0) >= RELEVANT],
        rules=[Rule.model_validate(each) for each in rules.values()][:SUGGESTED],
        insights=[Insight.model_validate(each) for each in active if each["kind"] == "insight"][:SUGGESTED],
    )


@handles
def explore(call: Call, request: declared.Explore, search: Search) -> Exploration:
    if not (request.query or request.node_id):
        raise InvalidInput("There is nothing to start from. Give query or node_id.")
    hits = search(Recall(request.query, min_score=RELEVANT), by_relevance_alone=True) if request.query else []
    scores = {hit.id: hit.score for hit in hits}
    exploration = Exploration()
    with call.view() as view:
        starts = {key: scores[memory_id] for memory_id, key in lookup.keys_of(view, scores).items()}
        edge = reached = starts | ({visible_key(view, request.node_id): 1} if request.node_id else {})
        for _ in range(request.max_depth):
            further: dict[int, float] = {}
            for key, other, _, weight, *_ in links.all_at(view, list(edge), MOST_FOLLOWED):
                if edge[key] * weight > max(reached.get(other, LEAST_ACTIVATION), further.get(other, 0)):
                    further[other] = edge[key] * weight
            edge, reached = further, reached | further
        ordered = Selection().among(view, sorted(reached, key=lambda key: -reached[key]))
        for fields in lookup.describe(view, ordered):
            group = getattr(exploration, _GROUPS.get(fields["kind"], "others"))
            if len(group) < MOST_IN_A_GROUP and fields["id"] != request.node_id:
                shown = {
                    "content": fields["content"][:SHOWN_CHARACTERS],
                    "activation": round(reached[fields["key"]], 3),
                }
                group.append(Reached.model_validate(fields | shown))
    return exploration


@reads
def connections(view: View, request: declared.Connections) -> Listing[Neighbor]:
    return find_path(view, FindPath(request.from_id, request.to_id))


@reads
def notifications(view: View, request: declared.ListNotifications) -> Listing[Brief]:
    where, now = f"{_ACTIVE} AND {lookup.detail('learned')} AND m.created_at > :since", view.now
    keys = [key for kind in ("rule", "insight") for key in lookup.select(view, kind, where, since=now - NEWS_FOR)[0]]
    newest = sorted(keys, reverse=True)[: 2 * MOST_IN_A_GROUP]
    return Listing[Brief](items=lookup.read_as(view, newest, Brief), omitted=len(keys) - len(newest))
