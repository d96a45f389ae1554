"""More shell cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around
from benchmarks.error_cases.shell import repo


def shallow(branch: str, then: str) -> str:
    """A clone of depth 1 of a longer history, as CI makes it."""
    history = f"for n in 1 2 3; do git commit -q --allow-empty -m $n; done\ngit push -q origin {branch}"
    return repo(branch, f'{history}\ngit clone --depth 1 -b {branch} "file://$PWD/../origin.git" ci\ncd ci\n{then}')


def unmerged(base: str, branch: str, then: str) -> str:
    return repo(base, f"git checkout -qb {branch}\ngit commit -q --allow-empty -m work\ngit checkout -q {base}\n{then}")


FAMILIES = [
    Family(
        "missing-protoc",
        "protoc: (command )?not found",
        "Install protoc with `apt-get install protobuf-compiler`.",
        [
            "protoc --python_out=. api.proto",
            "echo 'generating stubs'\nprotoc -I schema --cpp_out=gen schema/events.proto",
            Case("make -C proto", {"proto/Makefile": "stubs:\n\tcd . && protoc --java_out=. user.proto\n"}),
        ],
        [
            Unseen("missing-yamllint", "yamllint: command not found", "yamllint ."),
            Unseen("missing-actionlint", "actionlint: command not found", "actionlint -color"),
        ],
    ),
    Family(
        "mkdir-without-parents",
        "mkdir: cannot create directory.*No such file",
        "The script's mkdir makes only the last folder of its path. Pass it -p.",
        [
            "mkdir build/reports",
            'day=2026-03-14\necho "saving $day"\nmkdir "backups/db/$day"',
            "for arch in amd64 arm64; do\n  mkdir -m 755 dist/linux/$arch\ndone",
        ],
        [Unseen("mkdir-under-file", "Not a directory", "touch build\nmkdir -p build/reports")],
    ),
    Family(
        "clone-into-existing",
        "already exists and is not an empty directory",
        "The clone is left from an earlier run. Pull in it instead of cloning, or remove it first.",
        [
            repo(
                "main", "git push -q origin main\ngit clone -q -b main ../origin.git site\ngit clone ../origin.git site"
            ),
            repo(
                "master",
                "git push -q origin master\nfor run in 1 2; do\n  git clone -b master ../origin.git vendor/theme\ndone",
            ),
            repo(
                "docs",
                "git push -q origin docs\ngit clone -qb docs ../origin.git\necho 'fetching sources'\n"
                "git clone --branch docs ../origin.git",
            ),
        ],
        [
            Unseen(
                "clone-unknown-branch",
                "Remote branch .* not found",
                repo("main", "git push -q origin main\ngit clone -b stable ../origin.git site"),
            )
        ],
    ),
    Family(
        "nothing-to-commit",
        "nothing to commit",
        "git commit fails when nothing has changed. Guard it with `git diff --cached --quiet ||`.",
        [
            repo("main", "git add -A\ngit commit -qm files\ngit add -A\ngit commit -m 'Format code'"),
            repo("gh-pages", "git add .\ngit commit -qm site\necho 'publishing'\ngit commit -am 'Deploy site'"),
            repo(
                "develop",
                "echo 1.2 > VERSION\ngit add .\ngit commit -qm 1.2\ngit push -qu origin develop\necho 1.2 > VERSION\n"
                "git add VERSION\ngit commit -m 'Bump version'",
            ),
        ],
        [
            Unseen(
                "empty-commit-message",
                "empty commit message",
                repo("main", "git add -A\ngit commit -m ''"),
                alike=False,
            )
        ],
    ),
    Family(
        "shallow-history",
        "ambiguous argument 'HEAD",
        "The clone is shallow, so earlier commits are missing. Run `git fetch --unshallow`, or clone with more depth.",
        [
            shallow("main", "git diff --name-only HEAD~1"),
            shallow("release", "echo 'writing notes'\ngit log --oneline HEAD~2..HEAD"),
            shallow("trunk", "base=$(git rev-parse HEAD^)"),
        ],
        [
            Unseen(
                "log-of-deleted-file",
                "ambiguous argument 'notes.md",
                repo(
                    "main",
                    "touch notes.md\ngit add notes.md\ngit commit -qm add\ngit rm -q notes.md\ngit commit -qm drop\n"
                    "git log notes.md",
                ),
            )
        ],
    ),
    Family(
        "branch-not-merged",
        "not fully merged",
        "The branch has commits that are not merged. Merge it first, or delete it with `git branch -D` if they are "
        "not needed.",
        [
            unmerged("main", "feature/search", "git branch -d feature/search"),
            unmerged("develop", "spike", "echo 'pruning branches'\ngit branch --delete spike"),
            unmerged("master", "fix-412", "git branch done\ngit branch -d done fix-412"),
        ],
        [
            Unseen(
                "delete-current-branch",
                "Cannot delete branch",
                repo("main", "git checkout -qb feature/search\ngit branch -d feature/search"),
            )
        ],
    ),
    Family(
        "cd-with-spaces",
        "cd: too many arguments",
        'The path has a space and is not quoted. Put it in double quotes, as in cd "$dir".',
        [
            "dir='My Project'\nmkdir \"$dir\"\ncd $dir",
            "mkdir -p 'exports/March 2026'\nfor month in exports/*; do\n  (cd $month)\ndone",
            "mkdir 'Design Files'\necho 'collecting assets'\ncd Design Files",
        ],
        [Unseen("cd-to-missing-folder", "cd: frontend: No such", "cd frontend")],
    ),
    around(
        "unquoted-test",
        Unseen("leading-zero-as-octal", "value too great for base", "month=08\nnext=$((month + 1))", alike=False),
        Unseen("grep-pattern-as-option", "unrecognized option", "echo a | grep '--force'", alike=False),
    ),
    around("push-behind", Unseen("stash-empty", "No stash entries", repo("main", "git stash pop"), alike=False)),
]
