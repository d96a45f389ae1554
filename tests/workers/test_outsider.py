"""Every operation that reads, tried by an outsider against every kind of hidden text."""

import itertools
from contextlib import suppress

from mindbus import MindbusError
from mindbus.core.operations import OPERATIONS

CODE = "def stripes(a, b):\n    return [x * b for x in a if x > 0 and b]"
VALUES = {
    "query": ["zebra", "KeyError: 'stripes'"],
    "source_code": [CODE],
    "purpose": ["zebra"],
    "context": ["KeyError: 'stripes'"],
    "include_disabled": [True],
    "include_superseded": [True],
    "include_read": [True],
    "explain": [True],
    "agent_id": ["builder"],
    "topic": ["stripes"],
    "text": ["calm"],
    "agent_a": ["builder"],
    "agent_b": ["tester"],
    "history": [True],
    "entity": ["Alice", "Zebra"],
    "exact": [True],
    "start": [0],
    "as_of": [],
}
VALUES |= {
    "deleted": [True],
    "tags": [["zebra"]],
    "concepts": [["zebra"]],
    "thread": ["inner"],
    "conversation_thread": ["inner"],
}
VALUES |= {"agent_filter": ["builder"], "after": [0], "visibility": ["private", "thread"], "ranking": ["blend"]}


def hide_things(builder, public):
    builder.join_thread("inner", closed=True)
    ids = [builder.send_message("reviewer", "direct zebra", tags=["zebra"], in_reply_to=public[0]).id]
    ids.append(builder.send_message("thread:inner", "thread zebra").id)
    for where in ({"visibility": "private"}, {"thread": "inner"}):
        tagged = where | {"tags": ["zebra"]}
        note = builder.remember("A zebra crashed the parser", context_ids=public, supersedes=public[2], **tagged).id
        episode = builder.episode_start("zebra episode", **tagged).id
        for holder in (episode, public[3]):
            builder.episode_add_step(holder, note)
        ids += [
            note,
            episode,
            builder.session_save("zebra session", **where).id,
            builder.store_intention("feed the zebra", **tagged).id,
        ]
        ids += [
            builder.store_procedure("groom the zebra", **tagged).id,
            builder.create_schema("zebra pattern", [note], tags=["zebra"]).id,
        ]
        ids += hide_records(builder, public, where) + hide_errors(builder, public, where)
        ids += builder.ingest_file("zebra.txt", content="zebra file", **where).ids
    builder.recall("zebra")
    builder.dream_run()
    return ids


def hide_records(builder, public, where):
    task = builder.task_add("zebra task", tags=["zebra"], **where).id
    builder.task_claim(task)
    builder.task_update(public[4], depends_on=[task])
    event = builder.event_add("zebra event", "result", caused_by=public[5], **where).id
    builder.event_link(public[5], event)
    entity = builder.entity_create("Zebra", "person", observations=["zebra stripes"], **where).id
    builder.entity_observe(public[6], "keeps a zebra", **where)
    return [
        *(task, event, entity, builder.entity_relate(entity, "grooms", public[6]).id),
        builder.handoff_add(*["zebra"] * 4, **where).id,
        builder.trigger_create("zebra seen", ["zebra"], "feed the zebra", due_at="2020-01-01", **where).id,
        builder.belief_set("stripes", "zebra", **where).id,
        builder.affect_log("I hate this zebra", **where).id,
        builder.decision_add("zebra", "because", **where).id,
        builder.memory_add("zebra note on Alice", "lesson", confidence=0.1, **where).id,
        builder.watch_add("zebra").id,
    ]


def hide_errors(builder, public, where):
    (error,) = {builder.report_error("KeyError: 'stripes'", task_context="zebra", **where).id for _ in range(5)}
    fix = builder.report_solution(public[8], "zebra fix", code_change="-stripes = zebra", **where).id
    builder.report_attempt(error, fix, success=True)
    builder.learn()
    return [
        error,
        fix,
        builder.rule_add("stripes", "zebra rule", **where).id,
        builder.register_code(CODE, "zebra.py", **where).id,
    ]


def test_no_read_tells_an_outsider_anything(builder, tester):
    public = [builder.remember(text).id for text in ("alpha", "beta", "gamma")] + [
        builder.episode_start("open work").id
    ]
    public += [tester.task_add("open task").id, builder.event_add("open event", "result").id]
    public += [builder.entity_create("Alice", "person").id, tester.send_message("all", "open mail").id]
    public += [tester.report_error("KeyError: 'stripes'").id]
    tester.belief_set("stripes", "none")
    counting = ["memory_health", "memory_graph_stats", "emotional_summary", "list_tags"]
    counts = [getattr(tester, name)() for name in counting]
    hidden = hide_things(builder, public)
    assert [getattr(tester, name)() for name in counting] == counts
    assert not tester.find_path(public[0], public[1])
    assert len(builder.find_path(public[0], public[1])) == 3

    answered = set()
    VALUES["as_of"][:] = [tester.digest().position - 1]
    reads = [each for each in OPERATIONS.values() if each.effect == "read" or each.name in ("check_inbox", "lint")]
    reads = [each for each in reads if not each.owner_only]
    for operation in reads:
        parameters = operation.outline.parameters
        required = [each.name for each in parameters if each.required]
        options = [{}] + [{each.name: value} for each in parameters for value in VALUES.get(each.name, [])]
        options += [
            {each.name: [id] if each.is_list else id}
            for each in parameters
            if each.name in ("memory_id", "context_ids", "task_ids", "node_id") and not each.required
            for id in hidden
        ]
        choices = [VALUES.get(name, public + hidden) for name in required]
        # Where two ids are wanted, one of them is public, or there would be thousands of pairs.
        pairs = [each for each in itertools.product(*choices) if not each[1:] or each[0] not in hidden]
        for values, option in itertools.product(pairs, options):
            with suppress(MindbusError):
                reply = getattr(tester, operation.name)(**dict(zip(required, values, strict=True)) | option)
                text = reply.model_dump_json(exclude={"warnings"}).lower()
                assert [word for word in ["zebra", "inner", *hidden] if word in text] == [], (
                    operation.name,
                    values,
                    option,
                )
                answered.add(operation.name)
    assert answered == {operation.name for operation in reads}
