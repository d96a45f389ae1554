"""The dashboard's port and its signed-in browsers, which outlast the server.

A browser holds a key that it never sends. From that it makes a token, which only this one process accepts, and only
after this process has shown that it knows the key. So whoever takes the port between two servers learns nothing.
"""

import hmac
import secrets
import threading
import time

from pydantic import BaseModel, Field, ValidationError

from mindbus.files import write_atomically
from mindbus.home import Home

KEPT_SECONDS = 14 * 86_400
MOST_KEPT = 50


class Session(BaseModel):
    key: str
    expires_at: float


class Kept(BaseModel):
    port: int = 0
    sessions: dict[str, Session] = Field(default_factory=dict)


class Sessions:
    def __init__(self, home: Home) -> None:
        self._file, self._boot, self._lock = home.dashboard, secrets.token_hex(16), threading.Lock()
        try:
            self._kept = Kept.model_validate_json(self._file.read_bytes())
        except (FileNotFoundError, ValidationError):
            self._kept = Kept()

    @property
    def port(self) -> int:
        return self._kept.port

    def live(self) -> dict[str, Session]:
        return {name: each for name, each in self._kept.sessions.items() if each.expires_at > time.time()}

    def move_to(self, port: int) -> None:
        """A browser keeps its key for one port, which another program may now have, and pass our proofs on."""
        if port != self.port:
            with self._lock:
                self._save(Kept(port=port))

    def begin(self) -> dict[str, str]:
        name, session = secrets.token_hex(8), Session(key=secrets.token_hex(32), expires_at=time.time() + KEPT_SECONDS)
        with self._lock:
            self._save(Kept(port=self.port, sessions=dict([*self.live().items(), (name, session)][-MOST_KEPT:])))
        return {"id": name, "key": session.key, "token": self._token(name, session)}

    def prove(self, name: str, challenge: str) -> dict[str, str] | None:
        session = self.live().get(name)
        return {"boot": self._boot, "proof": _signed(session, f"proof {self._boot} {challenge}")} if session else None

    def accepts(self, token: str) -> bool:
        session = self.live().get(name := token.partition(".")[0])
        return bool(
            session and hmac.compare_digest(token.encode(errors="replace"), self._token(name, session).encode())
        )

    def _token(self, name: str, session: Session) -> str:
        return f"{name}.{_signed(session, f'token {self._boot}')}"

    def _save(self, kept: Kept) -> None:
        write_atomically(self._file, kept.model_dump_json())
        self._kept = kept


def _signed(session: Session, message: str) -> str:
    return hmac.new(session.key.encode(), message.encode(errors="replace"), "sha256").hexdigest()
