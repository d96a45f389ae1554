"""Access tokens. Only a hash of each is kept, in the home of the host that serves them."""

import hashlib
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from mindbus.core.limits import check_own_name
from mindbus.errors import InvalidInput, NotFound, Unavailable
from mindbus.files import exclusively, write_atomically
from mindbus.home import Home

# By hash: each token's id, agent and time of creation.
Entries = dict[str, dict[str, str]]


class Tokens:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._path = home.path / "tokens.json"

    def create(self, agent: str) -> dict[str, str]:
        try:
            agent = check_own_name(agent)
        except ValueError as error:
            raise InvalidInput(f"agent: {error}.") from None
        token = f"mbt_{secrets.token_urlsafe(32)}"
        entry = {"id": f"tok_{secrets.token_hex(4)}", "agent": agent, "created_at": datetime.now(UTC).isoformat()}
        with self._changing() as entries:
            entries[_hash(token)] = entry
        return {"token": token, **entry}

    def listed(self) -> list[dict[str, str]]:
        return list(self._read().values())

    def revoke(self, token_or_id: str) -> dict[str, str]:
        with self._changing() as entries:
            for key, entry in entries.items():
                if token_or_id == entry["id"] or _hash(token_or_id) == key:
                    return entries.pop(key)
        raise NotFound("There is no such token. Take its id from `mindbus token list`.")

    def agent_of(self, token: str) -> str | None:
        """Reads the file each time, so that revoking takes effect at once."""
        return self._read().get(_hash(token), {}).get("agent")

    def _read(self) -> Entries:
        try:
            return dict(json.loads(self._path.read_text(encoding="utf-8"))["tokens"])
        except FileNotFoundError:
            return {}
        except (ValueError, KeyError, TypeError) as error:
            raise Unavailable("tokens.json in the home is damaged. Delete it, and create the tokens again.") from error

    @contextmanager
    def _changing(self) -> Iterator[Entries]:
        self._home.create()
        with exclusively(self._home.run / "tokens.lock"):
            entries = self._read()
            yield entries
            write_atomically(self._path, json.dumps({"version": 1, "tokens": entries}, indent=2))


def _hash(token: str) -> str:
    # A token is 256 random bits, so it needs no salt or slow hash.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
