"""Teams and their members on SQLAlchemy. Each instance caches what it renders, under the team's version."""

import os
import threading
from contextlib import contextmanager, nullcontext

from json_http import Refusal, log, route, serve
from sqlalchemy import JSON, Column, ForeignKey, Integer, Text, create_engine, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import declarative_base, joinedload, relationship, scoped_session, sessionmaker

FAULT = os.environ.get("FAULT")

url = os.environ["DATABASE_URL"]
session = scoped_session(sessionmaker(create_engine(url, future=True), future=True, expire_on_commit=False))
Base = declarative_base()


class Member(Base):
    __tablename__ = "members"
    team_id = Column(ForeignKey("teams.id"), primary_key=True)
    name = Column(Text, primary_key=True)
    role = Column(Text)


class Team(Base):
    __tablename__ = "teams"
    id = Column(Integer, primary_key=True)
    seats = Column(Integer)
    tags = Column(JSON)
    version = Column(Integer)
    members = relationship(Member, cascade="all, delete-orphan")

    def member(self, name):
        for member in self.members:
            if member.name == name:
                return member
        raise Refusal(404, "no such member")

    def check_room_for(self, name):
        if any(member.name == name for member in self.members):
            raise Refusal(409, "already a member")
        if len(self.members) >= self.seats:
            raise Refusal(409, "no free seat")

    def check_admin_besides(self, name):
        if not any(member.role == "admin" and member.name != name for member in self.members):
            raise Refusal(409, "the last admin")

    def page(self):
        return {"seats": self.seats, "tags": self.tags, "members": {m.name: m.role for m in self.members}}

    def badge(self):
        return {"free": self.seats - len(self.members)}


@contextmanager
def unit_of_work():
    is_failed = False
    try:
        yield
    except Exception as error:
        is_failed = not isinstance(error, Refusal)
        raise
    finally:
        if not (is_failed and FAULT == "missing-rollback"):
            session.remove()


def found(row):
    if row is None:
        raise Refusal(404, "no such team")
    return row


def version_of(team_id):
    return found(session.scalar(select(Team.version).where(Team.id == team_id)))


cache = {}
process_lock = threading.Lock()


def cached(view, team_id):
    with process_lock if FAULT == "process-cache" else nullcontext(), unit_of_work():
        version, content = cache.get((view, team_id), (None, None))
        if content and (FAULT == "process-cache" or version == version_of(team_id)):
            return content
        team = found(session.get(Team, team_id, options=[joinedload(Team.members)]))
        version, content = version_of(team_id) if FAULT == "stale-fill" else team.version, view(team)
        cache[view, team_id] = version, content
        return content


@contextmanager
def changing(*team_ids, lock=True):
    """Gives the teams, locked. Then it commits what was done to them, under new versions."""
    team_ids = [int(team_id) for team_id in team_ids]
    with process_lock if FAULT in ("process-mutex", "process-cache") else nullcontext(), unit_of_work():
        order = team_ids if FAULT == "deadlock" else sorted(team_ids)
        for_update = True if lock and FAULT != "process-mutex" else None
        teams = {team_id: found(session.get(Team, team_id, with_for_update=for_update)) for team_id in order}
        yield [teams[team_id] for team_id in team_ids]
        for team in teams.values():
            team.version = Team.version + 1
            cache.pop((Team.page, team.id), None)
            cache.pop((Team.badge, team.id), None)
        try:
            session.commit()
        except DBAPIError as error:
            if FAULT != "swallowed-error":
                raise
            log(error)


@route("POST /teams")
def create(founder, seats):
    if seats < 1:
        raise Refusal(400, "a team needs a seat")
    with unit_of_work():
        team = Team(seats=seats, tags=[], version=1, members=[Member(name=founder, role="admin")])
        session.add(team)
        session.commit()
        return 201, {"id": team.id}


@route("GET /teams/*")
def page(team_id):
    return 200, cached(Team.page, int(team_id))


@route("GET /teams/*/badge")
def badge(team_id):
    return 200, cached(Team.badge, int(team_id))


@route("POST /teams/*/tags")
def add_tag(team_id, tag):
    with changing(team_id, lock=FAULT != "lost-update") as [team]:
        team.tags = sorted({*team.tags, tag})
        content = team.page()
    if FAULT == "stale-write-through":
        with unit_of_work():
            cache[Team.page, int(team_id)] = version_of(int(team_id)), content
    return 200, content


@route("POST /teams/*/members")
def join(team_id, name):
    with changing(team_id, lock=FAULT != "check-then-act") as [team]:
        team.check_room_for(name)
        team.members.append(Member(name=name, role="member"))
    return 201, {}


@route("PUT /teams/*/members/*")
def set_role(team_id, name, role):
    with changing(team_id, lock=FAULT != "write-skew") as [team]:
        member = team.member(name)
        if role != "admin":
            team.check_admin_besides(name)
        member.role = role
    return 200, {}


@route("POST /moves")
def move(source, target, name):
    if source == target:
        raise Refusal(400, "the same team twice")
    with changing(source, target) as [old, new]:
        member = old.member(name)
        old.check_admin_besides(name)
        new.check_room_for(name)
        old.members.remove(member)
        if FAULT == "commit-halfway":
            session.commit()
        new.members.append(Member(name=name, role="member"))
    return 200, {}


@route("DELETE /cache")
def clear_cache():
    cache.clear()
    return 200, {}


serve()
