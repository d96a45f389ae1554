"""Held-out errors from the shell."""

from benchmarks.error_cases.model import Case, Family, Unseen

FAMILIES = [
    Family(
        "yarn-missing",
        "yarn: (command )?not found",
        "yarn was not installed. Run corepack enable, or npm install -g yarn.",
        [
            "yarn install --frozen-lockfile",
            "mkdir -p web\n(cd web && yarn build)",
            Case("sh ci/lint.sh", {"ci/lint.sh": "set -e\necho linting\nyarn run lint\n"}),
        ],
        [
            Unseen("gradle-missing", "gradle: command not found", "gradle build --offline"),
            Unseen("spaces-around-assignment", "target: command not found", 'target = "dist"\necho "$target"'),
        ],
    ),
    Family(
        "script-not-executable",
        "Permission denied",
        "The script had lost its executable bit. chmod +x it, and record that with git update-index --chmod=+x.",
        [
            Case("./scripts/deploy.sh staging", {"scripts/deploy.sh": "#!/bin/sh\necho ok\n"}),
            Case("./gradlew assemble", {"gradlew": "#!/bin/sh\necho ok\n"}),
            Case('version=$(bin/version.py)\necho "$version"', {"bin/version.py": "#!/usr/bin/env python\nprint(1)\n"}),
        ],
        [
            Unseen(
                "script-is-a-folder",
                "Is a directory",
                Case("./scripts/deploy staging", {"scripts/deploy/run.sh": "echo ok\n"}),
            )
        ],
    ),
    Family(
        "crlf-script",
        r"\\r",
        "The script has Windows CRLF line endings. Convert it with sed -i 's/\\r$//' and set *.sh text "
        "eol=lf in .gitattributes.",
        [
            Case("bash setup.sh", {"setup.sh": "echo preparing\r\n\r\nexit 1\r\n"}),
            Case(
                "bash docker/entrypoint.sh",
                {"docker/entrypoint.sh": "#!/bin/bash\r\n\r\nstart() {\r\n  echo up\r\n}\r\nstart\r\n"},
            ),
            Case("source ./env.sh", {"env.sh": "export STAGE=dev\r\n\r\nexport REGION=eu\r\n"}),
        ],
        [
            Unseen(
                "if-without-fi",
                "unexpected end of file",
                Case("bash setup.sh", {"setup.sh": "if true; then\n  echo preparing\n"}),
                False,
            )
        ],
    ),
    Family(
        "bashism-under-sh",
        r"(\[\[: not found|source: not found|Bad substitution)",
        "The script uses bash syntax but was run by sh, which is dash here. Run it with bash and give "
        "it a bash shebang.",
        [
            Case("source ./env.sh", {"env.sh": "STAGE=dev\n"}),
            Case("source tools/common.sh\ngreet", {"tools/common.sh": "greet() { echo hi; }\n"}),
            "[[ -d . ]]\necho checked",
        ],
        [
            Unseen("ripgrep-missing", "rg: not found", "rg --files"),
            Unseen("sourced-file-absent", "cannot open", ". ./env.local.sh"),
        ],
        "sh",
    ),
    Family(
        "deploy-env-unset",
        "DEPLOY_ENV: unbound variable",
        "The script runs under set -u and needs DEPLOY_ENV. Export DEPLOY_ENV=staging (or prod) before running it.",
        [
            'echo "deploying to $DEPLOY_ENV"',
            'case "$DEPLOY_ENV" in\n  prod) echo careful ;;\nesac',
            Case(". ./lib/vars.sh", {"lib/vars.sh": 'BUCKET="assets-${DEPLOY_ENV}"\n'}),
        ],
        [
            Unseen("deploy-key-unset", "DEPLOY_KEY: unbound variable", 'echo "deploying with $DEPLOY_KEY"'),
            Unseen("argument-not-passed", r"\$1: unbound variable", 'echo "deploying to $1"'),
        ],
    ),
    Family(
        "git-identity-unset",
        "Please tell me who you are",
        "git had no author identity. Set git config user.name and user.email before committing.",
        [
            "git init -q .\ngit add -A\ngit commit -m 'release'",
            "git init -q site\ncd site\necho hi > index.html\ngit add .\ngit commit -qm 'publish pages'",
            "git init -q -b main .\ngit commit --allow-empty -m 'start'",
        ],
        [
            Unseen(
                "git-branch-absent",
                "src refspec main does not match",
                "git init -q -b master .\ngit init -q --bare remote.git\ngit push ./remote.git main",
                False,
            ),
            Unseen("git-outside-repository", "not a git repository", "git describe --tags", False),
        ],
    ),
    Family(
        "makefile-spaces",
        "missing separator",
        "A recipe line was indented with spaces. Indent Makefile recipes with a tab.",
        [
            Case("", {"Makefile": "build:\n    echo building\n"}, "make build"),
            Case("make -C docs html", {"docs/Makefile": "OUT = _build\n\nhtml:\n        mkdir -p $(OUT)\n"}),
            Case("make -f ci.mk check", {"ci.mk": ".PHONY: check\ncheck:\n\techo one\n  echo two\n"}),
        ],
        [
            Unseen(
                "make-target-absent",
                "No rule to make target",
                Case("", {"Makefile": "all:\n\techo building\n"}, "make build"),
            ),
        ],
    ),
    Family(
        "tar-not-gzip",
        "not in gzip format",
        "The archive is a plain tar despite its name. Drop -z and let tar -xf detect the format.",
        [
            "echo a > a.txt\ntar cf release.tar.gz a.txt\ntar xzf release.tar.gz",
            "mkdir -p dump restore\ntar cf backup.tgz dump\ntar -xzvf backup.tgz -C restore",
            "mkdir -p sdk\ntar cf sdk.tar.gz sdk\ncat sdk.tar.gz | tar -xz",
        ],
        [
            Unseen(
                "tar-truncated",
                "unexpected end of file",
                "seq 1 50000 > a.txt\ntar czf whole.tar.gz a.txt\nhead -c 3000 whole.tar.gz > release.tar.gz\n"
                "tar xzf release.tar.gz",
            ),
            Unseen("tar-archive-absent", "Cannot open", "tar xzf release.tar.gz"),
        ],
    ),
    Family(
        "secrets-server-down",
        "port 18200",
        "The dev Vault on port 18200 was not running. Start it: vault server -dev -dev-listen-address=127.0.0.1:18200.",
        [
            "curl -fsS http://127.0.0.1:18200/v1/sys/health",
            'reply=$(curl -sS http://127.0.0.1:18200/v1/secret/data/app)\necho "$reply"',
            "curl --fail -X PUT -d '{}' http://127.0.0.1:18200/v1/sys/mounts/kv",
        ],
        [
            Unseen("mail-ui-down", "port 18025", "curl -fsS http://127.0.0.1:18025/api/v1/messages"),
            Unseen("jq-on-array", "Cannot index array", "echo '[{\"id\": 1}]' | jq .id", False),
        ],
    ),
]
