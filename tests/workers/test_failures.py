import pytest

from mindbus import InvalidInput, NotFound
from mindbus.core.times import DAY
from tests.support import contents, repository


def missing(module, folder="/srv/kiln", line=3):
    frame = f'  File "{folder}/app.py", line {line}, in <module>\n    import {module} as library'
    return f"Traceback (most recent call last):\n{frame}\nModuleNotFoundError: No module named '{module}'"


def test_a_fix_reaches_another_project_on_the_first_occurrence_and_on_repeats(builder, reviewer, store):
    first = builder.report_error(missing("yaml"), project="kiln")
    assert (first.is_new, first.fixes) == (True, [])
    fix = builder.report_solution(first.id, "Install PyYAML", commands="pip install pyyaml")
    for count in (1, 2):
        again = reviewer.report_error(missing("yaml", "/home/loom/src", 40), project="loom")
        assert (again.occurrences, [each.id for each in again.fixes], again.matches[0].id) == (
            count,
            [fix.id],
            first.id,
        )
    assert reviewer.report_error(missing("numpy"), project="loom").fixes == []
    assert reviewer.query_error("NameError: name 'yaml' is not defined").fixes == []
    assert [each.id for each in reviewer.query_error("yaml module missing").matches[:2]] == [again.id, first.id]
    assert [each.occurrences for each in reviewer.list_errors(status="open")] == [2, 1]
    before = builder.digest()
    store.replay()
    assert builder.digest() == before


def test_a_reworded_error_matches_by_all_three_signals(builder):
    known = builder.report_error("Error: Cannot find module 'express'\n    at f (/a/b.js:1:1)", project="kiln")
    builder.report_solution(known.id, "npm install express")
    reworded = (
        "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'express' imported from /x/y.js\n    at g (/x/y.js:2:2)"
    )
    first, second = (builder.report_error(reworded, project="loom").matches[0] for _ in range(2))
    assert min(first.signals["keywords"], first.signals["vectors"], second.signals["graph"]) > 0.5
    assert first.score < second.score < 1


@pytest.mark.parametrize(
    ("known", "fix", "other", "carries_over"),
    [
        ("TypeError: Object of type Kiln is not JSON serializable", "Give json.dumps a default=", "Loom", True),
        ("TypeError: Object of type Kiln is not JSON serializable", "Call Kiln.as_dict() first", "Loom", False),
        ("TypeError: 'Kiln' object is not subscriptable", "Read the field as an attribute", "Loom", True),
        ("ImportError: No module named 'Kiln'", "Install the pottery package from the index", "Loom", False),
        ("AttributeError: 'NoneType' object has no attribute 'Kiln'", "The query found no row", "Loom", False),
        ("AttributeError: 'coroutine' object has no attribute 'Kiln'", "Await the coroutine", "Loom", True),
        ("AttributeError: 'Cart' object has no attribute 'Kiln'", "Fixed it", "Loom", False),
        ("TypeError: expected str but got Kiln", "Convert the value to text before passing it on", "None", False),
        ("OSError: cannot open 'out/Kiln.json'", "Create the folder before writing the report into it", "Loom", True),
    ],
)  # fmt: skip
def test_a_fix_carries_over_to_another_name_only_if_it_is_not_about_the_name(builder, known, fix, other, carries_over):
    builder.report_solution(builder.report_error(known, project="kiln").id, fix)
    offered = builder.report_error(known.replace("Kiln", other), project="loom").fixes
    assert [each.description for each in offered] == [fix] * carries_over


def test_of_an_errors_fixes_those_that_bring_in_its_name_stay_with_it(builder):
    error = builder.report_error("TypeError: Object of type Decimal is not JSON serializable", project="kiln")
    builder.report_solution(error.id, "Changed dump.py", code_change="-dump(x)\n+dump(x, encoders=[Decimal])")
    general = builder.report_solution(error.id, "Pass default=str to json.dumps")
    assert [fix.id for fix in builder.query_error("TypeError: Object of type UUID is not JSON serializable").fixes] == [
        general.id
    ]


def test_fixes_rank_by_wilson_bound_and_outcomes_move_their_links(builder, store):
    errors = [builder.report_error(missing("yaml"), project=name).id for name in ("kiln", "loom", "mill")]
    lucky, proven = (builder.report_solution(errors[0], text).id for text in ("Vendor it", "Install PyYAML"))

    def weight():
        return next(link.weight for link in builder.get_memory(proven).links if link.target_id == errors[0])

    weights = [weight()]
    for success in (True, False):
        builder.report_attempt(errors[0], proven, success=success)
        weights.append(weight())
    assert weights[2] < weights[0] < weights[1]
    for error in [*errors, *errors[1:]]:
        builder.report_attempt(error, proven, success=True)
    fixes = builder.query_error(missing("yaml")).fixes
    assert [(each.id, each.track_record) for each in fixes] == [
        (proven, "worked 7 of 8 times, in 3 projects"),
        (lucky, "worked 1 of 1 time, in 1 project"),
    ]
    assert fixes[0].confidence == pytest.approx(0.529, abs=0.001)
    store.clock.ahead = 30 * DAY
    assert builder.query_error(missing("yaml")).fixes[0].confidence == pytest.approx(0.2645, abs=0.001)
    other = builder.report_error(missing("numpy"), project="kiln").id
    builder.report_attempt(other, proven)
    found = builder.query_error(missing("numpy"))
    assert (found.fixes, [each.id for each in found.failed_fixes]) == ([], [proven])
    with pytest.raises(InvalidInput, match="not solution"):
        builder.report_attempt(other, other)


def test_an_error_soon_after_a_fix_joins_its_chain(builder, store):
    first = builder.report_error(missing("yaml"), project="kiln").id
    fix = builder.report_solution(first, "Install PyYAML").id
    second = builder.report_error("AttributeError: module 'yaml' has no attribute 'safe'", project="kiln")
    store.clock.ahead = DAY
    assert (second.follows, builder.report_error(missing("numpy"), project="kiln").follows) == (first, None)
    assert [each.id for each in builder.explain_error(second.id).chain] == [first, second.id]
    assert [each.relation for each in builder.connections(fix, second.id)] == [None, "solves", "caused_by_fix"]
    assert [each.id for each in builder.explore("No module named yaml").fixes] == [fix]


def test_branch_diff_module_and_commits_are_captured(store, tmp_path):
    git = repository(tmp_path / "kiln", {"app.py": "import yaml\n\n\ndef main(): ...\n", ".env": "DOOR=old\n"})
    (git.path / ".env").write_text("DOOR=heron42\n")
    agent = store.agent("builder", directory=str(git.path))
    module = agent.register_code((git.path / "app.py").read_text(), "app.py").id
    error = agent.report_error(missing("yaml", git.path, 1), command="python app.py").id
    git("commit", "-am", "Move the door")
    agent.link_commit(error, "fixed_by")
    details = agent.explain_error(error)
    assert (details.project, details.branch, details.stack[0].line) == ("kiln", "main", 1)
    assert ("+DOOR=[redacted]" in details.diff, "heron42" in details.diff) == (True, False)
    assert [(each.relation, each.subject) for each in details.commits] == [
        ("introduced_by", "Begin"),
        ("fixed_by", "Move the door"),
    ]
    assert [each.id for each in agent.explore(node_id=error).modules] == [module]
    with pytest.raises(NotFound, match="knows no commit"):
        agent.link_commit(error, "fixed_by", commit="--output=x")
    assert store.agent("far", is_remote=True).report_error("oops", working_directory=str(git.path)).is_new
    assert agent.explain_error(agent.query_error("oops").matches[0].id).branch is None


def test_a_private_error_and_its_fix_stay_private(builder, reviewer):
    error = builder.report_error(missing("yaml"), visibility="private").id
    builder.report_solution(error, "Install PyYAML")
    report = reviewer.report_error(missing("yaml"))
    assert (report.is_new, report.fixes, report.matches) == (True, [], [])


def test_rules_and_antipatterns_are_learned_once_and_checked(builder):
    output = "TypeError: load() missing 1 required positional argument: 'Loader'"
    errors = [builder.report_error(output, project=name).id for name in ("kiln", "loom", "mill")]
    good = builder.report_solution(errors[0], "Use safe_load", code_change="-yaml.load(file)\n+yaml.safe_load(file)").id
    bad = builder.report_solution(errors[0], "Silence it", code_change="+warnings.simplefilter('ignore')").id
    for error in errors:
        builder.report_attempt(error, bad)
    assert (builder.learn().added, builder.learn().model_dump(exclude_defaults=True)) == (3, {})
    found = builder.check_code("import yaml\nconfig = yaml.load(file)\nwarnings.simplefilter('ignore')\n")
    assert [(each.line, each.is_antipattern, each.evidence[0]) for each in found] == [(3, True, bad), (2, False, good)]
    assert not builder.check_code("config = yaml.safe_load(file)")
    builder.rule_update(found[1].id, "disabled")
    builder.learn()
    assert not builder.check_code("yaml.load(file)")
    assert "loom, mill" in builder.insights(type="transfer")[0].summary
    assert len(builder.notifications()) == 2
    assert [each.id for each in builder.suggest(output).fixes][:1] == [good]


def test_a_users_pattern_cannot_hang_the_server(builder):
    builder.rule_add(r"(a+)+$", "Backtracks for ever elsewhere")
    builder.rule_add(r"\beval\(", "Do not eval", language="python")
    assert not builder.check_code("a" * 200_000 + "!")
    assert [len(builder.check_code("eval(x)", file_path=name)) for name in ("a.py", "a.js")] == [1, 0]
    for pattern in ("(", r"(a)\1", "a*", r"(?:\pL{30}){30}"):
        with pytest.raises(InvalidInput, match="pattern: "):
            builder.rule_add(pattern, "Refused")


def test_insights_carry_evidence_and_are_withdrawn_when_they_no_longer_hold(builder, store):
    for count in (2, 7):
        store.clock.ahead += 8 * DAY
        (error,) = {builder.report_error(missing("yaml"), project="kiln").id for _ in range(count)}
    builder.learn()
    found = {each.insight_type: each for each in builder.insights(priority="high")}
    assert found["trend"].summary == "Errors in kiln rose from 2 to 7 a week."
    assert found["gap"].evidence == [error]
    builder.rate_insight(found["trend"].id, -1)
    builder.report_solution(error, "Install PyYAML")
    assert (builder.learn().withdrawn, list(builder.insights())) == (1, [])


def test_secrets_are_redacted_from_every_write_unless_the_caller_insists(builder, reviewer, store):
    text = "Connect with postgres://app:heron42pw@db/kiln"
    assert "allow_secrets" in builder.remember(text).warnings[0]
    assert builder.send_message("reviewer", text).warnings
    builder.remember_many([text + " too", {"content": text + " and", "tags": [text]}])
    builder.task_add(text)
    builder.entity_create("Kiln", "service", observations=[text])
    builder.report_error(text, command=text)
    assert contents(reviewer.check_inbox()) == ["Connect with postgres://app:[redacted]@db/kiln"]
    assert "heron42pw" not in str(store.log.read(0, 1000))
    assert builder.get_memory(builder.remember(text, allow_secrets=True).id).content == text


PIP = """  error: subprocess-exited-with-error

  × python setup.py egg_info did not run successfully.
  │ exit code: 1
  ╰─> [2 lines of output]
      running egg_info
      {}
      [end of output]

error: metadata-generation-failed"""
GRADLE = """FAILURE: Build failed with an exception.

* What went wrong:
Execution failed for task ':app:compileJava'.
> {}

* Try:
> Run with --stacktrace option to get the stack trace."""
CMAKE = "CMake Error at CMakeLists.txt:8 (message):\n  {}\n\n\n-- Configuring incomplete, errors occurred!"
FETCH = "TypeError: fetch failed\n    at f (/a/b.js:3:1) {{\n  [cause]: Error: {}\n      at x (node:net:1:1)\n}}"
ESM = "Error [ERR_REQUIRE_ESM]: require() of ES Module /a/node_modules/{}/index.js from /a/b.js not supported."
NOTICE = "ERROR: ld.so: object 'libjemalloc.so' from LD_PRELOAD cannot be preloaded: ignored.\n{}"


@pytest.mark.parametrize(
    ("output", "cause", "other"),
    [
        (PIP, "Error: pg_config executable not found.", "error: Microsoft Visual C++ 14.0 or greater is required."),
        (GRADLE, "Java heap space", "Could not resolve com.acme:kiln:1.2."),
        (CMAKE, "zlib is required", "A 64-bit compiler is required"),
        (FETCH, "connect ECONNREFUSED 127.0.0.1:8080", "certificate has expired"),
        ("curl: (22) The requested URL returned error: {}", "401", "404"),
        (ESM, "chalk", "node-fetch"),
        (NOTICE, "fatal: couldn't find remote ref release-9", "fatal: not a git repository"),
    ],
)
def test_a_fix_goes_with_the_cause_and_not_with_what_stands_around_it(builder, output, cause, other):
    error = builder.report_error(output.format(cause), project="kiln")
    assert cause.split()[-1].rstrip(".") in error.message
    fix = builder.report_solution(error.id, "Did what the maintainers advise")
    assert [each.id for each in builder.report_error(output.format(cause), project="loom").fixes] == [fix.id]
    assert builder.report_error(output.format(other), project="loom").fixes == []


@pytest.mark.parametrize(
    ("known", "again"),
    [
        ("ERROR:  no quota left for tenant kiln", "DriverError: pq: no quota left for tenant kiln in line 4"),
        ("Error: glazer executable not found.", "Could not find `glazer`. Is it installed?"),
        ("Error: Transform failed with 1 error:\na.js:1:2: ERROR: Hot kilns are not available here", "Hot kilns are not available here"),
        ("fire: error: damper position: 3\nfire: error: aborting as the damper stays shut", "fire: error: aborting as the damper stays shut"),
        ("/a/b.rb:3:in `require': cannot load such file -- glazer (LoadError)", "Some fields are missing\n/c.rb:9:in `require': cannot load such file -- glazer (LoadError)"),
    ],
)  # fmt: skip
def test_an_error_is_known_in_another_tools_wrapping(builder, known, again):
    fix = builder.report_solution(builder.report_error(known, project="kiln").id, "Install glazer")
    assert [each.id for each in builder.report_error(again, project="loom").fixes] == [fix.id]


def test_a_fix_is_not_recommended_where_it_has_failed(builder):
    kiln, shop, _ = (builder.report_error(missing("yaml"), project=name).id for name in ("kiln", "shop", "blog"))
    builder.report_attempt(shop, builder.report_solution(kiln, "Install PyYAML").id, success=False)
    builder.learn()
    (insight,) = builder.insights()
    assert insight.summary.endswith("It may help in blog, where the error is open.")
