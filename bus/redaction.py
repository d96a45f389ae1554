"""Taking secrets out of text. The hook uses this too, so it needs only the standard library.

Every repetition here is bounded or possessive, so no text can make a search slow.
"""

import re
from functools import cache

MARK = "[redacted]"
_KEY_WORDS = r"passw(?:or)?d|passphrase|pwd|_pass|secret|token|(?:api|access|private|secret|signing|account)[_-]?key"
# For each kind: words of which the lowered text must hold one, and the pattern, whose group is what goes.
_KINDS = {
    "a private key": (
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----((?>(?s:(?!-----END ).)+))",
    ),
    "a password in a URL": (
        ("://",),
        r"://[^\s:/@]{0,200}+:(?!\d++/)(?=[^\s@]{0,300}+@)(\S{1,300}?)@(?![^\s/@]*+@)|://([\w-]{20,}+)@"
        r"|[?&](?i:sig|signature|key|auth|x-amz-signature)=([\w%+/=-]{16,}+)",
    ),
    "an authorization header": (
        ("bearer", "authorization", "cookie"),
        r"(?i:\bauthorization[\"']?\s{0,3}[:=]\s{0,3}[\"']?(?:basic|bearer|token) {1,3}|\bcookie: (?=\w{1,80}=)"
        r"|\bbearer {1,3}(?=[\w.~+/=-]{0,200}\d|[\w.~+/=-]{20}))([\w.~+/=%-]{8,}+)",
    ),
    "an access token": (
        ("_", "-", "akia", "asia", "aiza", "eyj", "sg."),
        r"(?<![\w-])((?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|[sr]k_(?:live|test)_|whsec_|mbt_|pypi-Ag|AIza"
        r"|dop_v1_|SG\.|ya29\.)[\w.-]{16,}+|(?:sk-|npm_|hf_)(?=[\w-]{0,60}[A-Z\d])[\w-]{20,}+|A[KS]IA[A-Z\d]{16}\b"
        r"|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}+)",
    ),
    "a webhook's address": (("hooks",), r"(?:hooks\.slack\.com/services|/api/webhooks)/([\w/-]{20,}+)"),
    "a password in a command": (
        ("curl ", "mysql", "sshpass", "--", "redis-cli", "login", "_key ", "env "),
        r"(?:\bcurl (?:(?!curl )\S++ ){0,30}?(?:-u ?|--user[ =])[\"']?[^\s:]{1,100}+:"
        r"|\bmysql\w{0,5} (?:(?!mysql)\S++ ){0,20}?-p|\bredis-cli (?:(?!redis)\S++ ){0,10}?-a "
        r"|\blogin (?:(?!login)\S++ ){0,10}?-p |\bmachine \S++\s++login \S++\s++password |\bsshpass -p ?"
        r"|\bset aws_secret_access_key |\bENV \w{0,60}(?:TOKEN|SECRET|PASSWORD|_KEY) "
        r"|--(?:password|token|api-key|secret|client-secret)[ =](?![a-z]{1,7}(?:\s|$)))[\"']?(?!-)([^\s\"']{3,}+)",
    ),
    "a password": (
        ("password", "identified", "auth", "env", "value:"),
        r"(?i:\b(?:password|identified by) '|<password>|\bauth ?= ?\([\"'][^\"'\n]{1,80}+[\"'], ?[\"']"
        rf"|(?:getenv|environ\.get)\([\"']\w{{0,60}}(?:{_KEY_WORDS})[\"'], ?[\"']"
        rf"|\bname: \w{{0,60}}(?:{_KEY_WORDS})\n[-+ ]{{1,30}}value: [\"']?)([^\"'<\n]{{4,200}}+)",
    ),
    "a secret's value": (
        ("pass", "pwd", "secret", "token", "key"),
        rf"(?:(?i:{_KEY_WORDS})|[A-Z]_KEY(?=\W{{1,6}}[\w+/=-]{{16}}))\\?[\"']?\]?(?:: (?:str|string)\b)?"
        r"[ \t]{0,3}(?::=|=>|[:=])[ \t]{0,3}"
        r"(?:\\?\"([^\"\\\n]{4,500}+)|'([^'\n]{4,500}+)|((?>(?:[^\s\"'`,;&]|&(?![\w-]{1,40}=|&)){6,})))",
    ),
}
# What stands where a secret would, but names or computes it.
_PLACEHOLDER = r"[$<{%*=\[(].*|x+|[A-Z_]+_[A-Z_]+|(?i:your|example|changeme|redacted).*"
_CODE_OR_WORD = r"[A-Za-z_][A-Za-z_.]*(?:[(\[].*|[.:)\]}]*)|/.*"
_ENV_VALUE = "a value in a .env file"
_ENV_FILE = r"(?:^|[/\\])(?:\.env(?:rc|\.[\w.-]{1,40})?|[\w-]{1,40}\.env)$"
_ENV_NAMED = r"(?<![\w])\.env\b"
_SETTING = r"\b[A-Z][A-Z\d_]{0,80}+=[\"']?((?>(?:[^\s\"'/]|/(?![A-Z_]{1,80}=|[\"']))+))"
_ENV_LINE = r"([-+ ]?[ \t]{0,20}(?:# ?)?(?:export )?[\w.-]{1,200}[ \t]{0,5}=[ \t]{0,5}).+"
_DIFF_HEADING = r"(?:diff --git |--- |\+\+\+ )"

_compiled = cache(re.compile)


def redact(text: str) -> tuple[str, list[str]]:
    """The text without its secrets, and what kinds those were."""
    kinds = []
    if ".env" in text and (cleaned := _without_env_values(text)) != text:
        text, kinds = cleaned, [_ENV_VALUE]
    if ".env" in text and (cleaned := "\n".join(map(_without_env_edits, text.split("\n")))) != text:
        text, kinds = cleaned, [_ENV_VALUE]
    lowered = text.lower()
    for kind, (cues, pattern) in _KINDS.items():
        if any(cue in lowered for cue in cues) and (cleaned := _compiled(pattern).sub(_masked, text)) != text:
            text = cleaned
            kinds.append(kind)
    return text, kinds


def redact_file(path: str, text: str) -> tuple[str, list[str]]:
    """As `redact`, for the text of a file. In a .env file every value is a secret."""
    if not _is_env_file(path):
        return redact(text)
    lines = [_env_line(" " + line)[1:] for line in text.split("\n")]
    return "\n".join(lines), [_ENV_VALUE]


def redact_output(command: str, output: str) -> str:
    """As `redact`. What a command that names a .env file prints may be that file."""
    return redact(_compiled(_SETTING).sub(_masked, output) if _compiled(_ENV_NAMED).search(command) else output)[0]


def _without_env_edits(line: str) -> str:
    is_edit = _compiled(_ENV_NAMED).search(line) and (">" in line or "sed " in line or "tee " in line)
    return _compiled(_SETTING).sub(_masked, line) if is_edit else line


def _is_env_file(path: str) -> bool:
    return bool(_compiled(_ENV_FILE).search(path[-200:]))


def _masked(found: re.Match[str]) -> str:
    group = found.lastindex or 0
    value, before = found[group], found.string[found.start() : found.start(group)]
    # Unquoted letters are a secret in PASSWORD=swordfish, and a variable or a word in `token = next_token`.
    is_setting = before.endswith("=") and not before.endswith(" =") and (before.isupper() or value.isalpha())
    is_word = (
        group == 3
        and _compiled(_CODE_OR_WORD).fullmatch(value)
        and not (is_setting and "(" not in value and value[0] != "/")
    )
    if is_word or _compiled(_PLACEHOLDER).fullmatch(value):
        return found[0]
    return before + MARK + found.string[found.end(group) : found.end()]


def _without_env_values(text: str) -> str:
    lines, is_inside = [], False
    for line in text.split("\n"):
        if _compiled(_DIFF_HEADING).match(line):
            path = line.partition("\t")[0].strip().rpartition(" ")[2].strip('"')
            is_inside = _is_env_file(path) or (is_inside and path == "/dev/null")
        elif is_inside and line.startswith("@@"):
            line = "@@"
        elif is_inside and line.startswith(("+", "-", " ")):
            line = _env_line(line)
        lines.append(line)
    return "\n".join(lines)


def _env_line(line: str) -> str:
    """A line of a diff. One that sets nothing may be part of a value that runs over several."""
    if setting := _compiled(_ENV_LINE).match(line):
        return f"{setting[1]}{MARK}"
    return line[0] + MARK if line[1:].strip() else line
