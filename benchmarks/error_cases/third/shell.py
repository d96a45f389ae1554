"""More shell cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around
from benchmarks.error_cases.shell import manifest, repo

# Makes git treat a repository as another user's, which would otherwise take root to arrange.
FOREIGN = "export GIT_TEST_ASSUME_DIFFERENT_OWNER=1"


def unrelated(branch: str, then: str) -> str:
    """A branch that is pushed and then begun again from nothing."""
    again = f"git checkout -q --orphan again\ngit commit -q --allow-empty -m anew\ngit branch -M {branch}"
    return repo(branch, f"git push -q origin {branch}\n{again}\n{then}")


FAMILIES = [
    Family(
        "missing-docker-compose",
        "docker-compose: (command )?not found",
        "The standalone docker-compose is not installed. Install the Compose plugin and call `docker compose`.",
        [
            "docker-compose config",
            "echo 'checking the stack'\ndocker-compose -f compose.test.yml config --services",
            Case("make -C deploy", {"deploy/Makefile": "check:\n\tcd . && docker-compose version\n"}),
        ],
        [
            Unseen("missing-helm", "helm: command not found", "helm lint chart"),
        ],
    ),
    Family(
        "unrelated-histories",
        "refusing to merge unrelated histories",
        "The two branches share no commit. Merge or pull with --allow-unrelated-histories.",
        [
            unrelated("main", "git pull --no-rebase origin main"),
            unrelated("master", "git fetch -v origin\ngit merge origin/master"),
            repo(
                "develop",
                "git checkout --orphan imported\ngit commit --allow-empty -m 'Import docs'\ngit merge --no-ff develop",
            ),
        ],
        [
            Unseen("merge-unknown-branch", "not something we can merge", repo("main", "git merge origin/release")),
            Unseen("describe-without-tags", "No names found", repo("main", "git describe --tags"), alike=False),
        ],
    ),
    Family(
        "remote-exists",
        "remote \\w+ already exists",
        "The remote is already defined. Change its address with `git remote set-url` instead of adding it.",
        [
            repo("main", "git remote add origin ../site.git"),
            repo("main", "git clone ../origin.git copy\ncd copy\ngit remote add origin ../fork.git"),
            repo("trunk", "git remote add upstream ../old.git\ngit remote -v\ngit remote add upstream ../new.git"),
        ],
        [
            Unseen(
                "branch-exists",
                "branch named 'develop' already exists",
                repo("main", "git branch develop\ngit checkout -b develop"),
            ),
            Unseen(
                "add-ignored-file",
                "paths are ignored",
                repo("main", "echo '*.log' > .gitignore\ntouch run.log\ngit add run.log"),
                alike=False,
            ),
        ],
    ),
    Family(
        "dubious-ownership",
        "dubious ownership",
        "The repository belongs to another user. Chown it to the user who runs git, or list it under safe.directory.",
        [
            repo("main", f"{FOREIGN}\ngit status"),
            repo("release", f'{FOREIGN}\necho "reading the revision"\nrevision=$(git rev-parse --short HEAD)'),
            f"git init -q -b main vendor/theme\n{FOREIGN}\ngit -C vendor/theme log -1",
        ],
        [
            Unseen(
                "log-without-commits", "does not have any commits yet", "git init -q -b main\ngit log -1", alike=False
            )
        ],
    ),
    Family(
        "too-many-arguments",
        "Argument list too long",
        "The file names do not fit on one command line. Feed them through xargs, or use find with -exec.",
        [
            "rm -f $(seq -f 'cache/entry-%g.tmp' 300000)",
            "mkdir archive\necho 'archiving frames'\nmv $(seq -f 'frames/frame-%06g.png' 300000) archive/",
            "shards=$(seq -f 'logs/2026/shard-%g.log' 300000)\ngrep -l timeout $shards",
        ],
        [Unseen("remove-folder", "cannot remove 'cache'", "mkdir cache\nrm -f cache")],
    ),
    Family(
        "npm-outside-package",
        "Could not read package.json",
        "npm is run in a folder without package.json. Change to the package's folder first, or pass --prefix.",
        [
            Case("", {"frontend/package.json": "{}"}, "npm run build"),
            Case("", {"apps/web/package.json": "{}", "Makefile": "check:\n\tnpm test\n"}, "make check"),
            Case(
                "",
                {
                    "client/package.json": "{}",
                    "ci/start.sh": "rm -f package.json\necho 'starting the client'\nnpm run serve\n",
                },
                "bash ci/start.sh",
            ),
        ],
        [
            Unseen(
                "npm-engine",
                "EBADENGINE",
                manifest(
                    "web",
                    "cd web\nnpm install --engine-strict",
                    '{"name": "web", "version": "1.0.0", "engines": {"node": ">=24"}}',
                ),
            ),
        ],
    ),
    Family(
        "link-exists",
        "failed to create symbolic link.*File exists",
        "The link is left from an earlier run. Replace it with `ln -sfn`.",
        [
            "touch v1.conf v2.conf\nln -s v1.conf active.conf\nln -s v2.conf active.conf",
            "mkdir hooks\nfor run in 1 2; do\n  ln -sv ../lint.sh hooks/pre-commit\ndone",
            "mkdir bin\nln -s ../tool-1.0/run bin/tool\necho 'linking the new version'\n"
            "ln --symbolic ../tool-1.1/run bin/tool",
        ],
        [Unseen("link-loop", "Too many levels of symbolic links", "ln -s active.conf active.conf\ncat active.conf")],
    ),
    around("unquoted-test", Unseen("test-without-space", "missing .\\]'", 'mode=prod\n[ "$mode" = prod]')),
]
