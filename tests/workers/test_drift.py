"""Notes that are tied to code, read in a working tree that has moved on."""

import subprocess
import threading

import pytest

from mindbus import InvalidInput
from mindbus.client.repository import find_repository
from mindbus.workers.readers.code.parts import parts_of

KILN = """import os


def fire_kiln(heat):
    return min(heat, 1200)


class Door:
    def open_wide(self):
        return "open"
"""


def git(folder, *arguments):
    author = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
    return subprocess.run(["git", *author, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(folder, files=()):
    for path, text in dict(files).items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "change", "--allow-empty")
    return git(folder, "rev-parse", "HEAD")[:10]


@pytest.fixture
def kiln(tmp_path, monkeypatch):
    monkeypatch.setattr("mindbus.workers.runtime.call.EXPLAINING_SECONDS", 60)
    monkeypatch.setattr("mindbus.workers.readers.git.PATIENCE_SECONDS", 60)
    monkeypatch.setattr("mindbus.workers.handlers.hooks.reminding.PATIENCE_SECONDS", 60)
    git(tmp_path, "init", "-qb", "main", "kiln")
    commit(tmp_path / "kiln", {"src/kiln.py": KILN, "deploy.yaml": "replicas: 3\n"})
    return tmp_path / "kiln"


def agent_in(store, folder):
    return store.agent("builder", directory=str(folder), repository=str(find_repository(folder)))


def test_drift_tells_what_became_of_the_part_that_a_note_names(store, kiln):
    bus = agent_in(store, kiln)
    texts = ["`fire_kiln` caps the heat", "Door.open_wide in src/kiln.py never fails", "deploy.yaml sets the replicas"]
    ids = [bus.remember(text).id for text in texts]
    ids.append(bus.remember("The heat is capped for the glaze", files=["src/kiln.py::fire_kiln"]).id)

    def drifts():
        return [(bus.get_memory(each).drift or "").removeprefix("Since this was written, ") for each in ids]

    restyled = KILN.replace('"', "'").replace("(heat, 1200)", "(\n        heat,  # Celsius\n        1200,\n    )")
    commit(kiln, {"src/kiln.py": f"{restyled}\nOTHER = 1\n", "deploy.yaml": "replicas:   3\r\n"})
    assert drifts() == [""] * 4
    (kiln / "src/kiln.py").write_text(KILN.replace("1200", "1300"))
    assert drifts()[:2] == ["fire_kiln in src/kiln.py has changed (not committed).", ""]
    changed = commit(kiln)
    (kiln / "deploy.yaml").unlink()
    removed = commit(kiln)
    told = f"fire_kiln in src/kiln.py has changed (commit {changed})."
    assert drifts() == [told, "", f"deploy.yaml has gone (commit {removed}).", told]
    assert bus.recall("what caps the heat?")[0].drift == f"Since this was written, {told}"
    (check,) = [each for each in bus.lint().checks if each.check == "drifted_notes"]
    assert {item.id for item in check.items} == {ids[0], ids[2], ids[3]}

    git(kiln, "mv", "src/kiln.py", "src/oven.py")
    moved = commit(kiln)
    assert drifts()[1] == f"Door.open_wide in src/kiln.py has moved to src/oven.py (commit {moved})."
    for each in ids:
        bus.confirm_memory(each)
    store.replay()
    assert drifts() == [""] * 4
    commit(kiln, {"src/oven.py": KILN.replace("1200", "1300").replace("fire_kiln", "heat_up")})
    assert drifts()[3].startswith("fire_kiln in src/oven.py has become heat_up in src/oven.py")
    assert store.agent("elsewhere").get_memory(ids[3]).drift is None


def test_a_note_is_tied_to_the_code_as_it_was_when_written(store, kiln):
    bus = agent_in(store, kiln)
    note = bus.remember("fire_kiln() in src/kiln.py stops at 1200")
    (kiln / "src/kiln.py").write_text(KILN.replace("1200", "900"))
    assert "has changed" in bus.get_memory(note.id).drift


def test_files_that_are_not_there_are_named_and_nothing_is_lost(store, kiln):
    bus = agent_in(store, kiln)
    note = bus.remember("The heat is capped", files=["src/klin.py"])
    assert "no file 'src/klin.py'" in note.warnings[0]
    with pytest.raises(InvalidInput, match="No definition of 'cool'"):
        bus.confirm_memory(note.id, files=["src/kiln.py::cool"])
    assert "outside a git repository" in store.agent("tester").remember("Cool slowly", files=["a.py"]).warnings[0]


def test_a_note_from_work_that_this_checkout_lacks_says_so_and_outdates_nothing(store, kiln):
    bus, side = agent_in(store, kiln), kiln.with_name("side")
    old = bus.remember("The firing timeout is 30 seconds")
    git(kiln, "worktree", "add", "-qb", "slower", str(side))
    commit(side, {"timeout.txt": "90"})
    new = agent_in(store, side).remember("The firing timeout is 90 seconds")

    def hits(reader):
        return {hit.id: (hit.branch, hit.outdated_by, hit.drift) for hit in reader.recall("the firing timeout")}

    lacking = "It was written on the branch slower, whose work this checkout does not contain."
    assert hits(bus) == {old.id: ("main", None, None), new.id: ("slower", None, lacking)}
    merged = {old.id: ("main", new.id, None), new.id: ("slower", None, None)}
    assert hits(agent_in(store, side)) == merged
    git(kiln, "merge", "--squash", "slower")
    commit(kiln)
    assert hits(bus) == merged


def test_each_seat_is_told_once_what_is_known_of_a_file_that_it_opens(store, kiln):
    bus = agent_in(store, kiln)
    note = bus.remember("`fire_kiln` must never exceed the glaze's limit")
    store.agent("tester", directory=str(kiln)).remember("src/kiln.py hides a secret", visibility="private")
    bus.remember("deploy.yaml sets the replicas")
    one, two, three = (store.window("claude-code", session, kiln) for session in "abc")

    def told(window, session, step="opened", **arguments):
        return [line.split(",")[0] for line in window.observe(step, session, **arguments).context.splitlines()[2:]]

    assert told(one, "a", paths=[str(kiln / "src/kiln.py")]) == [f"- {note.id}"]
    assert told(one, "a", "edited", file_path=str(kiln / "src/kiln.py"), text="pass") == []
    (kiln / "src/kiln.py").rename(kiln / "src/oven.py")
    assert told(two, "b", "ran", command="cd . && sed -n '1,80p' src/oven.py") == [f"- {note.id}"]
    commit(kiln)
    assert told(three, "c", "edited", file_path="src/oven.py", text="pass") == [f"- {note.id}"]


@pytest.mark.parametrize(
    ("path", "source", "reformatted", "name"),
    [
        ("a.js", "const fire = (h) => f(h, 'a1');", 'const fire = h =>\n  f(\n h, "a1", // hot\n )', "fire"),
        ("a.ts", "class K { fire(h: number) { return 1 } }", "class K {\n fire(h: number) {\n return 1;\n}\n}", "K.fire"),
        ("a.go", "package a\nfunc (k *K) Fire() int { return 1 }", "package a\n// It.\nfunc (k *K) Fire() int {\n\treturn 1\n}", "K.Fire"),
        ("a.rs", "impl K { fn fire() -> u8 { f(1) } }", "impl K {\n fn fire() -> u8 {\n f(1,)\n }\n}", "K.fire"),
        ("A.java", "class K { int fire() { return 1; } }", "class K {\n /** It. */ int fire()\n{ return 1; } }", "K.fire"),
        ("a.c", "static int *fire(void) { return f(1); }", "static int * fire( void )\n{\n return f( 1 );\n}", "fire"),
        ("a.cpp", "int K::fire() { return 1; }", "int\nK::fire()\n{ return 1; }", "K.fire"),
    ],
)  # fmt: skip
def test_a_definitions_hash_follows_its_code_and_not_its_layout(path, source, reformatted, name):
    same, changed = (parts_of(each.encode(), path).symbols[name] for each in (reformatted, source.replace("1", "2")))
    assert same == parts_of(source.encode(), path).symbols[name] != changed


def test_after_a_burst_of_notes_a_search_ties_its_own_hits_and_waits_for_no_others(store, kiln):
    bus, may_go_on = agent_in(store, kiln), threading.Event()
    store.service.tier._thread.submit(may_go_on.wait)
    try:
        for number in range(20):
            bus.remember(f"Shelf {number} is listed in deploy.yaml")
        bus.remember("`fire_kiln` in src/kiln.py caps the heat")
        commit(kiln, {"src/kiln.py": KILN.replace("1200", "900")})
        (hit,) = bus.recall("what caps the heat?", top_k=1)
        assert "fire_kiln" in hit.drift
        assert len(store.service.tier.waiting()) == 20
    finally:
        may_go_on.set()
