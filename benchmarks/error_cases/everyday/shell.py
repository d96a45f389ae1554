"""Everyday errors of shell scripts. The labels are model-labelled."""

from benchmarks.error_cases.model import Case, Family, Unseen

FAMILIES = [
    Family(
        "pnpm-missing",
        "pnpm: (command )?not found",
        "pnpm was not installed. Run corepack enable, or npm install -g pnpm.",
        [
            "pnpm install --frozen-lockfile",
            Case("", {"Makefile": "lint:\n\tpnpm run lint && echo clean\n"}, "make lint"),
            'version=$(pnpm --version)\necho "$version"',
        ],
        [
            Unseen("rsync-missing", "rsync: command not found", "rsync -a site/ backup/"),
            Unseen("uv-missing", "uv: command not found", "uv sync --frozen"),
        ],
    ),
    Family(
        "not-executable",
        "Permission denied",
        "The script had no execute bit. Run chmod +x on it, and git update-index --chmod=+x so "
        "that the mode is committed.",
        [
            Case("./scripts/deploy.sh staging", {"scripts/deploy.sh": "#!/bin/sh\necho ok\n"}),
            Case("./gradlew build", {"gradlew": "#!/bin/sh\necho ok\n"}),
            Case("", {"bin/setup": "#!/bin/sh\necho ok\n", "Makefile": "setup:\n\tbin/setup --quick\n"}, "make setup"),
        ],
        [
            Unseen(
                "directory-run-as-command",
                "Permission denied",
                Case("", {"Makefile": "VENV = ./tools\ncheck:\n\t$(VENV)/ lint\n", "tools/README": ""}, "make check"),
            ),
        ],
    ),
    Family(
        "crlf-endings",
        r"\\r|\^M",
        "The script had Windows line endings. Convert it with sed -i 's/\\r$//' and set *.sh "
        "text eol=lf in .gitattributes.",
        [
            Case("bash setup.sh", {"setup.sh": "#!/bin/bash\r\n\r\necho ready\r\n\r\n"}),
            Case("chmod +x entrypoint.sh\n./entrypoint.sh", {"entrypoint.sh": "#!/usr/bin/env bash\r\necho up\r\n"}),
            Case(". ci/env.sh", {"ci/env.sh": "export STAGE=ci\r\nexport JOBS=2\r\n\r\n"}),
        ],
        [
            Unseen(
                "spaces-in-assignment",
                "STAGE: command not found",
                Case("bash setup.sh", {"setup.sh": "#!/bin/bash\n\nSTAGE = ci\n"}),
            )
        ],
    ),
    Family(
        "bash-script-under-sh",
        "Illegal option -o pipefail|Bad substitution|source: not found",
        "The script uses bash features but was run by sh, which is dash here. Run it with bash "
        "and give it a bash shebang.",
        [
            "set -o pipefail\nls | wc -l",
            Case("sh ci/check.sh", {"ci/check.sh": "#!/bin/sh\nset -euo pipefail\necho ok\n"}),
            Case("source ./defaults.env", {"defaults.env": "A=1\n"}),
        ],
        [Unseen("fi-missing", "Syntax error", "if [ -d build ]; then\n  echo present", False)],
        "sh",
    ),
    Family(
        "release-tag-unset",
        "RELEASE_TAG: (unbound variable|parameter not set)",
        "RELEASE_TAG is only set by CI. Export it for local runs: export RELEASE_TAG=$(git describe --tags --always).",
        [
            'echo "building $RELEASE_TAG"',
            'archive="dist/app-${RELEASE_TAG}.tgz"\necho "$archive"',
            Case("sh -u notes.sh", {"notes.sh": 'echo "# Changes in $RELEASE_TAG"\n'}),
        ],
        [
            Unseen("release-dir-unset", "RELEASE_DIR: unbound variable", 'echo "building $RELEASE_DIR"'),
            Unseen("argument-not-given", "1: unbound variable", 'tag="$1"'),
        ],
    ),
    Family(
        "git-identity",
        "Please tell me who you are",
        "Git had no identity here. Set git config user.name and user.email before committing.",
        [
            "git init -q -b main .\ngit add -A\ngit -c user.useConfigOnly=true commit -m 'Initial import'",
            "git init -q -b pages site\ncd site\ngit config user.useConfigOnly true\ngit commit "
            "--allow-empty -m Publish",
            "git init -b trunk .\ngit config user.useConfigOnly true\necho 1.2.0 > VERSION\ngit add "
            "VERSION\ngit commit -qm 'Bump the version'",
        ],
        [Unseen("not-a-repository", "not a git repository", "git rev-parse --short HEAD", False)],
    ),
    Family(
        "push-wrong-branch",
        "src refspec main does not match any",
        "The local branch is still called master, so there is no main to push. Run git branch -M main, then push.",
        [
            "git init -q --bare -b main up.git\ngit init -q -b master work\ncd work\ngit -c "
            "user.name=Dev -c user.email=dev@example.com commit --allow-empty -m Start\ngit push "
            "../up.git main",
            "git init -q --bare -b main docs.git\ngit init -q -b master docs\ncd docs\ngit remote "
            "add origin ../docs.git\ngit -c user.name=Bot -c user.email=bot@example.com commit "
            "--allow-empty -m 'Publish the docs'\ngit push -u origin main",
            "git init -q --bare -b main mirror.git\ngit init -q -b master .\ngit -c user.name=Ci -c "
            "user.email=ci@example.com commit -q --allow-empty -m Sync\ngit branch\ngit push --tags "
            "mirror.git main",
        ],
        [
            Unseen(
                "tag-not-created",
                "src refspec v1.4.0 does not match any",
                "git init -q --bare -b main up.git\ngit init -q -b main work\ncd work\ngit -c "
                "user.name=Dev -c user.email=dev@example.com commit --allow-empty -m Start\ngit push "
                "../up.git v1.4.0",
            )
        ],
    ),
    Family(
        "empty-test-operand",
        "unary operator expected",
        'An empty variable was unquoted inside [ ]. Quote it: [ "$var" = value ].',
        [
            'mode=""\n[ $mode = prod ]',
            "answer=$(cat /dev/null)\n[ $answer != yes ] || exit 1",
            "branch=${BRANCH:-}\ntest $branch == main",
        ],
        [
            Unseen("decimal-in-test", "integer expression expected", 'load=0.75\n[ "$load" -gt 1 ]'),
            Unseen("bracket-not-spaced", "missing", 'mode=dev\n[ "$mode" = prod]', False),
        ],
    ),
    Family(
        "archive-not-gzip",
        "not in gzip format",
        "The archive is a plain tar despite its name. Drop -z and let tar detect the format: tar -xf.",
        [
            "echo a > a.txt\ntar -cf release.tar.gz a.txt\ntar -xzf release.tar.gz",
            "mkdir -p dump restore\ntar -cf backup.tgz dump\nfile backup.tgz || true\ntar xzvf backup.tgz -C restore",
            "mkdir -p vendor\ntar -cf deps.tar vendor\necho 'listing deps.tar'\ntar -tzf deps.tar",
        ],
        [
            Unseen(
                "archive-cut-short",
                "unexpected end of file",
                "seq 90000 > a.txt\ntar -czf full.tar.gz a.txt\nhead -c 4000 full.tar.gz > "
                "release.tar.gz\ntar -xzf release.tar.gz",
            ),
            Unseen("jq-on-array", "Cannot index array", "echo '[{\"id\": 1}]' | jq .id", False),
        ],
    ),
]
