"""More shell cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around
from benchmarks.error_cases.shell import manifest, repo


def dirty(branch: str, file: str, then: str) -> str:
    """A file with an uncommitted edit that also differs on `branch`."""
    return repo(
        "main",
        f"echo 1 > {file}\ngit add {file}\ngit commit -qm one\ngit checkout -qb {branch}\necho 2 > {file}\n"
        f"git commit -qam two\ngit checkout -q main\necho 3 > {file}\n{then}",
    )


FAMILIES = [
    Family(
        "push-no-upstream",
        "has no upstream branch",
        "The branch has no upstream yet. Push with `git push -u origin HEAD`.",
        [
            repo("main", "git push"),
            repo("main", "git checkout -b fix/timeouts\ngit push"),
            repo("docs-refresh", "git commit --allow-empty -m 'Update docs'\ngit push --force-with-lease"),
        ],
        [Unseen("unknown-remote", "does not appear to be a git", repo("main", "git push upstream main"))],
    ),
    Family(
        "local-changes",
        "would be overwritten",
        "Uncommitted edits are in the way. Commit them, or stash them and pop the stash afterwards.",
        [
            dirty("develop", "README.md", "git checkout develop"),
            dirty("next", "config.yml", "git status -suno\ngit switch next"),
            dirty("hotfix", "app.py", "git merge hotfix"),
        ],
        [
            Unseen(
                "merge-conflict",
                "CONFLICT",
                dirty("topic", "app.py", "git commit -qam three\ngit merge topic"),
                alike=False,
            )
        ],
    ),
    Family(
        "missing-pnpm",
        "pnpm: (command )?not found",
        "pnpm is not installed. Run `corepack enable`, or `npm install -g pnpm`.",
        [
            "pnpm install --frozen-lockfile",
            "echo 'building packages'\npnpm -r build",
            Case("make -C web", {"web/Makefile": "test:\n\tcd . && pnpm test\n"}),
        ],
        [Unseen("missing-poetry", "poetry: command not found", "poetry install")],
    ),
    Family(
        "unclosed-quote",
        "looking for matching",
        "A quote is opened and never closed. Close it, or escape it if it is part of the text.",
        [
            Case("bash deploy.sh", {"deploy.sh": 'echo "deploying\nexit 0\n'}),
            Case("bash ci/notes.sh", {"ci/notes.sh": 'tag=v1\necho start\ntitle="Release $tag\necho "$title"\n'}),
            Case('bash -c "echo can\'t connect"'),
        ],
        [
            Unseen(
                "missing-fi",
                "unexpected end of file",
                Case("bash deploy.sh", {"deploy.sh": "if true; then\n  echo deploying\n"}),
            )
        ],
    ),
    Family(
        "copy-folder",
        "-r not specified",
        "The source is a folder. Copy it with cp -r.",
        [
            "mkdir static\ncp static public",
            "mkdir -p build/img build/css site\ncp build/* site/",
            "mkdir -p conf/nginx\necho 'saving settings'\ncp -p conf/nginx nginx.bak",
        ],
        [Unseen("copy-no-source", "cannot stat", "cp .env.example .env")],
    ),
    around(
        "npm-ci-no-lock",
        Unseen("npm-bad-manifest", "EJSONPARSE", manifest("web", "cd web\nnpm run build", '{"name": "web",}')),
    ),
]
