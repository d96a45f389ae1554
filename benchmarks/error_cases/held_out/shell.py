"""Held-out shell cases. Git remotes are folders."""

from benchmarks.error_cases.model import Case, Family, Unseen, around


def repo(branch: str, then: str) -> str:
    """A repository with one commit and an empty remote, followed by more commands."""
    return (
        f"git init -q --bare ../origin.git\ngit init -q -b {branch}\ngit config user.name Dev\n"
        "git config user.email dev@example.com\ngit remote add origin ../origin.git\n"
        f"git commit -q --allow-empty -m start\n{then}"
    )


def behind(branch: str, push: str) -> str:
    ahead = f"git commit -q --allow-empty -m theirs\ngit push -qu origin {branch}\ngit reset -q HEAD~"
    return repo(branch, f"{ahead}\n{push}")


def manifest(folder: str, code: str, text: str = "{}") -> Case:
    return Case(code, {f"{folder}/package.json": text})


FAMILIES = [
    Family(
        "push-behind",
        "non-fast-forward",
        "The remote branch has commits that yours lacks. Run `git pull --rebase`, then push again.",
        [
            behind("main", "git push origin main"),
            behind("feature/login", "git commit --allow-empty -m 'Fix login'\ngit push"),
            behind("release-2", "git push -v origin HEAD"),
        ],
        [Unseen("push-no-branch", "src refspec", repo("master", "git push origin main"))],
    ),
    Family(
        "index-lock",
        "index.lock",
        "A git process that died left .git/index.lock. Make sure that none is running, then delete the file.",
        [
            repo("main", "touch .git/index.lock\ngit add ."),
            repo("develop", "touch .git/index.lock\ngit commit -am wip"),
            repo("trunk", "touch .git/index.lock\ngit status -sb\ngit checkout -b hotfix HEAD"),
        ],
        [Unseen("unknown-pathspec", "did not match any file", repo("main", "git checkout staging"), alike=False)],
    ),
    Family(
        "npm-ci-no-lock",
        "can only install with an existing",
        "npm ci needs a lock file. Run `npm install` and commit package-lock.json.",
        [
            manifest("web", "cd web\nnpm ci"),
            manifest("packages/ui", "npm ci --prefix packages/ui --omit=dev"),
            manifest("docs", "echo 'installing'\n(cd docs && npm ci --no-audit)"),
        ],
        [Unseen("npm-no-script", "Missing script", manifest("web", "cd web\nnpm run lint"), alike=False)],
    ),
    Family(
        "unquoted-test",
        "unary operator expected",
        'An empty variable vanishes inside [ ]. Quote it, as in [ "$name" = value ].',
        [
            "mode=\n[ $mode = prod ]",
            "branch=$(true)\nif [ $branch != main ]; then echo skip; else exit 1; fi",
            "answer=''\ntest $answer == yes || exit 3",
        ],
        [Unseen("decimal-test", "integer expression expected", 'cover=81.5\n[ "$cover" -ge 80 ]')],
    ),
    Family(
        "sed-slash",
        "unknown option to .s",
        "The replacement has slashes. Use another delimiter, as in s|old|new|.",
        [
            'dir=/var/log/app\necho DIR | sed "s/DIR/$dir/"',
            'branch=feature/login\necho x > v.txt\nsed -i -e "s/x/y/" -e "s/@BRANCH@/$branch/g" v.txt',
            'image=team/api:2\nout=$(sed -E "s/image: .*/image: $image/" /dev/null)',
        ],
        [Unseen("sed-unterminated", "unterminated .s", "echo DIR | sed 's/DIR/logs'")],
    ),
    around("missing-shellcheck", Unseen("missing-shfmt", "shfmt: command not found", "shfmt -d .")),
]
