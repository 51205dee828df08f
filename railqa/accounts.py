"""Accounts, and the tokens by which browsers and programs act for them."""

import hashlib
import re
import secrets
import unicodedata
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum

import sqlalchemy as sa

from common.errors import InputError
from knowledge_base import schema
from knowledge_base.database import Database, Unreachable, now, today

SIGNED_IN_DAYS = 30
SHORTEST_PASSWORD, LONGEST_PASSWORD = 8, 200
_ID_LENGTH = 10
_accounts, _tokens = schema.accounts.c, schema.tokens.c
_HOLDERS = sa.select(_tokens.digest, _accounts.name, _accounts.role).where(
    _tokens.account == _accounts.name,
    _tokens.expires.is_(None) | (_tokens.expires > sa.bindparam("today")),
)
# Built once, because every request runs it.
_HOLDER = _HOLDERS.where(_tokens.digest == sa.bindparam("digest"))


class Role(StrEnum):
    """Each role may do all that those before it may."""

    STAFF = "staff"
    TRAINER = "trainer"
    MAINTAINER = "maintainer"

    @property
    def label(self) -> str:
        return {"staff": "职工", "trainer": "培训员", "maintainer": "维护员"}[self]

    def includes(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)


@dataclass(frozen=True)
class Account:
    name: str
    role: Role


@dataclass(frozen=True)
class Token:
    """A program's token. Its secret is shown once, when it is made."""

    id: str
    account: str
    label: str
    created: str


def plain_name(name: str) -> str:
    """Phones capitalise, and Chinese keyboards widen, what is typed."""
    return unicodedata.normalize("NFKC", name).strip().lower()


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database
        # By digest. Consulted only while a shared database is away, so that staff can go on asking.
        self._remembered: dict[str, Account] = {}

    def all(self) -> list[Account]:
        with self._database.reading() as connection:
            rows = connection.execute(sa.select(_accounts.name, _accounts.role).order_by(_accounts.name))
            return [Account(name, Role(role)) for name, role in rows]

    def exist(self) -> bool:
        with self._database.reading() as connection:
            return connection.scalar(sa.select(_accounts.name).limit(1)) is not None

    def add(self, name: str, password: str, role: Role) -> Account:
        name = plain_name(name)
        if not re.fullmatch(r"\w[\w.@-]{0,39}", name):
            raise InputError("账号名称应是 1 到 40 个汉字、字母或数字，中间可以有 . _ - @。")
        hashed = _hashed(password)
        with self._database.writing("accounts") as connection:
            if connection.scalar(sa.select(_accounts.name).where(_accounts.name == name)):
                raise InputError(f"已经有叫“{name}”的账号了。请换一个名称，或重设它的密码。")
            connection.execute(schema.accounts.insert().values(name=name, role=role, password=hashed))
        return Account(name, role)

    def set_password(self, name: str, password: str) -> None:
        """Signs the account out of every browser. Its programs' tokens stay."""
        hashed = _hashed(password)
        with self._database.writing("accounts") as connection:
            name = _known(connection, name)
            connection.execute(schema.accounts.update().where(_accounts.name == name).values(password=hashed))
            connection.execute(
                schema.tokens.delete().where(_tokens.account == name, _tokens.expires.is_not(None))
            )

    def remove(self, name: str) -> None:
        with self._database.writing("accounts") as connection:
            name = _known(connection, name)
            connection.execute(schema.accounts.delete().where(_accounts.name == name))
            connection.execute(schema.tokens.delete().where(_tokens.account == name))

    def sign_in(self, name: str, password: str) -> str | None:
        """A browser's token, if the name and password are right."""
        from argon2 import PasswordHasher
        from argon2.exceptions import VerificationError

        with self._database.reading() as connection:
            hashed = connection.scalar(
                sa.select(_accounts.password).where(_accounts.name == plain_name(name))
            )
        if hashed is None:
            # As slow as a wrong password, so that the delay does not tell which names exist.
            PasswordHasher().hash(password)
            return None
        try:
            PasswordHasher().verify(hashed, password)
        except VerificationError:
            return None
        return self._issue(name, "", (date.today() + timedelta(SIGNED_IN_DAYS)).isoformat())

    def sign_out(self, secret: str) -> None:
        with self._database.writing("accounts") as connection:
            connection.execute(schema.tokens.delete().where(_tokens.digest == _digest(secret)))

    def holder(self, secret: str) -> Account | None:
        """The account that a token acts for, unless the token has expired or been revoked."""
        digest = _digest(secret)
        try:
            with self._database.reading() as connection:
                row = connection.execute(_HOLDER, {"digest": digest, "today": today()}).first()
        except Unreachable:
            if account := self._remembered.get(digest):
                return account
            raise
        if row is None:
            self._remembered.pop(digest, None)
            return None
        account = Account(row.name, Role(row.role))
        if self._database.is_shared:
            self._remembered[digest] = account
        return account

    def remember_holders(self) -> None:
        """Notes every valid token, and forgets the others, ready for an outage."""
        with self._database.reading() as connection:
            rows = connection.execute(_HOLDERS, {"today": today()})
            self._remembered = {digest: Account(name, Role(role)) for digest, name, role in rows}

    def add_token(self, name: str, label: str = "") -> str:
        """The secret of a new token, which has the account's role until it is revoked."""
        return self._issue(name, label.strip()[:100], None)

    def tokens(self) -> list[Token]:
        query = sa.select(schema.tokens).where(_tokens.expires.is_(None)).order_by(_tokens.created)
        with self._database.reading() as connection:
            rows = connection.execute(query)
            return [Token(row.digest[:_ID_LENGTH], row.account, row.label, row.created) for row in rows]

    def revoke(self, token_id: str) -> None:
        chosen = sa.func.substr(_tokens.digest, 1, _ID_LENGTH) == token_id
        with self._database.writing("accounts") as connection:
            if not connection.execute(schema.tokens.delete().where(chosen)).rowcount:
                raise InputError(f"没有编号为“{token_id}”的令牌。用 railqa users list 可以查看。")

    def _issue(self, name: str, label: str, expires: str | None) -> str:
        secret = f"rq_{secrets.token_urlsafe(32)}"
        values = {"digest": _digest(secret), "label": label, "created": now(), "expires": expires}
        with self._database.writing("accounts") as connection:
            connection.execute(schema.tokens.delete().where(_tokens.expires <= today()))
            connection.execute(schema.tokens.insert().values(account=_known(connection, name), **values))
        return secret


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _hashed(password: str) -> str:
    from argon2 import PasswordHasher

    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise InputError(f"密码应有 {SHORTEST_PASSWORD} 到 {LONGEST_PASSWORD} 个字符。请换一个。")
    return PasswordHasher().hash(password)


def _known(connection: sa.Connection, name: str) -> str:
    found = connection.scalar(sa.select(_accounts.name).where(_accounts.name == plain_name(name)))
    if found is None:
        raise InputError(f"没有叫“{name}”的账号。用 railqa users list 可以查看。")
    return found
