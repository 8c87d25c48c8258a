"""A lending library on psycopg2, with due dates, fines and reservations. Locks go title, loan, member."""

import functools
import math
import os
import queue
from datetime import datetime, timedelta, timezone

import psycopg2
from json_http import Refusal, route, serve
from psycopg2.extras import NamedTupleCursor

FAULT = os.environ.get("FAULT")
LOAN_PERIOD = timedelta(days=21)
RESERVATION_PERIOD = timedelta(days=14)
MAX_RENEWALS = 2
FINE_PER_DAY = 20
MAX_FINE = 1000
MAX_DEBT = 500

idle_connections = queue.SimpleQueue()


def connect():
    try:
        return idle_connections.get_nowait()
    except queue.Empty:
        return psycopg2.connect(os.environ["DATABASE_URL"], cursor_factory=NamedTupleCursor)


def transactional(handler):
    """Gives the handler a cursor. A transaction that lost its connection before COMMIT is run once more."""

    @functools.wraps(handler)
    def run(*ids, may_repeat=True, **body):
        connection, is_committing = connect(), False
        try:
            answer = handler(connection.cursor(), *map(int, ids), **body)
            is_committing = True
            connection.commit()
            return answer
        except Refusal:
            connection.rollback()
            raise
        except Exception:
            was_lost = connection.closed
            connection.close()
            if was_lost and may_repeat and (not is_committing or FAULT == "blind-retry"):
                return run(*ids, may_repeat=False, **body)
            raise
        finally:
            if not connection.closed:
                idle_connections.put(connection)

    return run


def rows(db, sql, *values):
    db.execute(sql, values)
    return db.fetchall()


def find(db, table, key, lock=True):
    found = rows(db, f"SELECT * FROM {table} WHERE id = %s {'FOR NO KEY UPDATE' if lock else ''}", key)
    if not found:
        raise Refusal(404, "not found")
    return found[0]


def lock_loan(db, loan, with_title=True):
    if with_title:
        find(db, "titles", find(db, "loans", loan, lock=False).title)
    return find(db, "loans", loan)


def due_dates(db, title):
    return [row.due_at for row in rows(db, "SELECT due_at FROM loans WHERE title = %s", title)]


def now():
    return datetime.now(timezone.utc)


def ms(instant):
    return round(instant.timestamp() * 1000)


@route("POST /titles")
@transactional
def acquire(db, copies):
    return 201, {"id": rows(db, "INSERT INTO titles (copies) VALUES (%s) RETURNING id", copies)[0].id}


@route("POST /members")
@transactional
def enrol(db):
    return 201, {"id": rows(db, "INSERT INTO members DEFAULT VALUES RETURNING id")[0].id}


@route("GET /titles/*")
@transactional
def read_title(db, title):
    found = rows(
        db,
        """SELECT copies - (SELECT count(*) FROM loans WHERE title = titles.id) AS available,
             (SELECT count(*) FROM reservations WHERE title = titles.id AND %s < lapses_at) AS waiting
           FROM titles WHERE id = %s""",
        now(),
        title,
    )
    if not found:
        raise Refusal(404, "not found")
    return 200, found[0]._asdict()


@route("GET /members/*")
@transactional
def read_member(db, member):
    found = rows(
        db, "SELECT debt, loans.* FROM members LEFT JOIN loans ON member = members.id WHERE members.id = %s", member
    )
    if not found:
        raise Refusal(404, "not found")
    loans = [{"id": row.id, "title": row.title, "dueAt": ms(row.due_at)} for row in found if row.id]
    return 200, {"debt": found[0].debt, "loans": loans}


@route("POST /loans")
@transactional
def borrow(db, title, member):
    copies = find(db, "titles", title, lock=FAULT != "last-copy").copies
    if find(db, "members", member).debt > MAX_DEBT:
        raise Refusal(402, "pay your fines first")
    if len(due_dates(db, title)) >= copies:
        raise Refusal(409, "all copies are out")
    due_at = now() + LOAN_PERIOD
    [loan] = rows(
        db, "INSERT INTO loans (title, member, due_at) VALUES (%s, %s, %s) RETURNING id", title, member, due_at
    )
    db.execute("DELETE FROM reservations WHERE title = %s AND member = %s", (title, member))
    return 201, {"id": loan.id, "dueAt": ms(due_at)}


@route("POST /loans/*/renewals")
@transactional
def renew(db, loan):
    found = lock_loan(db, loan, with_title=FAULT != "renewal-passes-reservation")
    last_day = found.due_at.astimezone(timezone.utc).date()
    if now().date() > last_day if FAULT == "overdue-by-date" else now() > found.due_at:
        raise Refusal(410, "the loan is overdue")
    if found.renewals >= MAX_RENEWALS:
        raise Refusal(403, "no renewals are left")
    if rows(db, "SELECT member FROM reservations WHERE title = %s AND %s < lapses_at", found.title, now()):
        raise Refusal(409, "the title is reserved")
    due_at = found.due_at + LOAN_PERIOD
    db.execute("UPDATE loans SET due_at = %s, renewals = renewals + 1 WHERE id = %s", (due_at, loan))
    return 200, {"dueAt": ms(due_at)}


@route("DELETE /loans/*")
@transactional
def give_back(db, loan):
    found = lock_loan(db, loan)
    days_late = max(0, math.ceil((now() - found.due_at) / timedelta(days=1)))
    fine = min(days_late * FINE_PER_DAY, MAX_FINE)
    db.execute("DELETE FROM loans WHERE id = %s", (loan,))
    if FAULT == "fine-after-commit":
        db.connection.commit()
    if fine:
        db.execute("UPDATE members SET debt = debt + %s WHERE id = %s", (fine, found.member))
    return 200, {"fine": fine}


@route("POST /reservations")
@transactional
def reserve(db, title, member):
    """A reservation stops renewals. Reserving again does not prolong one that still stands."""
    copies = find(db, "titles", title).copies
    find(db, "members", member, lock=False)
    due = due_dates(db, title)
    if len(due) < copies:
        raise Refusal(409, "a copy is on the shelf")
    if FAULT != "lapsed-stays-lapsed":
        db.execute("DELETE FROM reservations WHERE title = %s AND lapses_at <= %s", (title, now()))
    db.execute(
        "INSERT INTO reservations VALUES (%s, %s, %s) ON CONFLICT DO NOTHING",
        (title, member, now() + RESERVATION_PERIOD),
    )
    return 200, {"expectedAt": ms(min(due))}


@route("POST /members/*/payments")
@transactional
def pay(db, member, amount):
    debt = find(db, "members", member).debt - amount
    if debt < 0:
        raise Refusal(409, "that is more than is owed")
    db.execute("UPDATE members SET debt = %s WHERE id = %s", (debt, member))
    return 200, {"debt": debt}


serve()
