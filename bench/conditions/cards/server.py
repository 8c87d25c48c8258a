"""Gift cards on psycopg2. A card expires by the clock of the process, and a hold on it by that of Postgres."""

import os
import threading
import time
from contextlib import contextmanager

import psycopg2
from json_http import Refusal, log, route, serve
from psycopg2.extras import NamedTupleCursor
from psycopg2.pool import ThreadedConnectionPool

FAULT = os.environ.get("FAULT")
DAY_MS = 86_400_000
POOL_SIZE = 4
SNAPSHOT = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
ALL_HELD = "SELECT coalesce(sum(amount), 0) AS held FROM holds WHERE card = %s"
HELD = f"{ALL_HELD} AND now() < expires_at"

pool = ThreadedConnectionPool(POOL_SIZE, POOL_SIZE, os.environ["DATABASE_URL"], cursor_factory=NamedTupleCursor)
# The pool raises an error when it is empty. This makes a request wait instead.
free_connections = threading.Semaphore(POOL_SIZE)


@contextmanager
def transaction(autocommit=False):
    """Gives a function that runs a statement and returns its first row."""
    free_connections.acquire()
    connection, is_broken = None, False

    def first(sql, *values):
        with connection.cursor() as cursor:
            cursor.execute(sql, values)
            return cursor.fetchone() if cursor.description else None

    try:
        connection = pool.getconn()
        connection.autocommit = autocommit
        try:
            yield first
        except Refusal:
            connection.rollback()
            raise
        connection.commit()
    except psycopg2.Error:
        is_broken = True
        raise
    finally:
        if is_broken and FAULT == "leaked-connection":
            connection.rollback()
        else:
            if connection:
                pool.putconn(connection, close=is_broken)
            free_connections.release()


def now_ms():
    return time.time_ns() // 1_000_000


def check_amount(amount):
    if amount < 1:
        raise Refusal(400, "bad amount")


def find_card(first, card, lock=""):
    row = first(f"SELECT * FROM cards WHERE id = %s {lock}", card)
    if not row:
        raise Refusal(404, "no such card")
    return row


def check_spendable(first, card, amount):
    left_ms = card.expires_ms - now_ms()
    if left_ms < 0 or (left_ms == 0 and FAULT != "card-expires-late"):
        raise Refusal(410, "the card has expired")
    held = first(ALL_HELD if FAULT == "expired-hold-counts" else HELD, card.id).held
    if card.balance - held < amount:
        raise Refusal(409, "not enough is available")


def add(first, card, amount):
    first("UPDATE cards SET balance = balance + %s WHERE id = %s", amount, card)


@route("POST /cards")
def issue(amount, days):
    check_amount(amount)
    with transaction(autocommit=True) as first:
        expires_ms = now_ms() + days * DAY_MS
        card = first("INSERT INTO cards (balance, expires_ms) VALUES (%s, %s) RETURNING id", amount, expires_ms)
    return 201, {"id": card.id, "expiresAt": expires_ms}


@route("GET /cards/*")
def show(card):
    with transaction(autocommit=True) as first:
        row = first(f"SELECT balance, ({HELD}) AS held FROM cards WHERE id = %s", card, card)
    if not row:
        raise Refusal(404, "no such card")
    return 200, row._asdict()


@route("GET /cards/*/total/*")
def total(one, other):
    """What two cards can pay together."""
    with transaction() as first:
        if FAULT != "torn-sum":
            first(SNAPSHOT)
        return 200, {"total": sum(find_card(first, card).balance for card in dict.fromkeys([one, other]))}


@route("POST /transfers")
def transfer(source, target, amount):
    check_amount(amount)
    if source == target:
        raise Refusal(400, "the same card twice")
    with transaction(autocommit=FAULT == "no-transaction") as first:
        order = [source, target] if FAULT == "deadlock" else sorted([source, target])
        cards = {card: find_card(first, card, "FOR UPDATE") for card in order}
        check_spendable(first, cards[source], amount)
        add(first, source, -amount)
        add(first, target, amount)
    return 200, {}


@route("POST /cards/*/holds")
def hold(card, amount):
    check_amount(amount)
    with transaction() as first:
        if FAULT == "write-skew":
            first(SNAPSHOT)
        check_spendable(first, find_card(first, card, "" if FAULT == "write-skew" else "FOR UPDATE"), amount)
        row = first("INSERT INTO holds (card, amount) VALUES (%s, %s) RETURNING id", card, amount)
    return 201, {"id": row.id}


@route("POST /holds/*/capture")
def capture(hold):
    live = "now() <= expires_at" if FAULT == "hold-expires-late" else "now() < expires_at"
    lock = "" if FAULT == "double-capture" else "FOR UPDATE"
    with transaction() as first:
        row = first(f"SELECT card, amount, {live} AS is_live FROM holds WHERE id = %s {lock}", hold)
        if not row:
            raise Refusal(404, "no such hold")
        if not row.is_live:
            raise Refusal(410, "the hold has expired")
        first("DELETE FROM holds WHERE id = %s", hold)
        try:
            add(first, row.card, -row.amount)
        except psycopg2.Error as error:
            if FAULT != "swallowed-error":
                raise
            log(error)
    return 200, {"captured": row.amount}


@route("DELETE /holds/*")
def release(hold):
    with transaction(autocommit=True) as first:
        if not first("DELETE FROM holds WHERE id = %s RETURNING id", hold):
            raise Refusal(404, "no such hold")
    return 200, {}


serve()
