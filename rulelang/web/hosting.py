"""What only the host may do: choose, check and test rules, and make and manage tables."""

from __future__ import annotations

import secrets
from collections.abc import Awaitable, Callable
from http import HTTPStatus

import attrs
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from rulelang.web import limits, reading
from rulelang.web.guards import Site
from rulelang.web.jobs import catalogue, workshop
from rulelang.web.refusals import Json, Refused
from rulelang.web.tables import bot_list
from rulelang.web.values import Listing, Recipe
from rulelang.web.venue import Exhibit, Venue

_GAMES_TESTED = 200


@attrs.frozen
class Hosting:
    venue: Venue
    site: Site
    _games: list[Json] = attrs.field(factory=list, init=False)

    def routes(self) -> list[Route]:
        return [
            self._route("GET", "catalogue", self._catalogue),
            self._route("POST", "check", self._check),
            self._route("POST", "complete", self._complete),
            self._route("POST", "test", self._test),
            self._route("POST", "preview", self._preview),
            self._route("GET", "tables", self._tables),
            self._route("POST", "tables", self._create, HTTPStatus.CREATED),
            self._route("DELETE", "tables/{number}", self._delete),
            self._route("POST", "tables/{number}/seats/{seat}", self._set_bot),
        ]

    async def admit(self, request: Request) -> None:
        key = self.venue.store.host_key
        if not secrets.compare_digest(request.path_params["key"].encode(), key.encode()):
            reason = "Only the host can do this, by the link that `rulelang serve` prints."
            raise Refused(HTTPStatus.FORBIDDEN, reason)
        self.venue.rates.count(key)

    def _route(
        self,
        method: str,
        path: str,
        answer: Callable[[Request], Awaitable[Json]],
        status: HTTPStatus = HTTPStatus.OK,
    ) -> Route:
        async def endpoint(request: Request) -> Response:
            await self.admit(request)
            return JSONResponse(await answer(request), status)

        return Route(f"/api/host/{{key}}/{path}", endpoint, methods=[method])

    async def _read(self, request: Request) -> tuple[Recipe, Json]:
        body = await reading.body_of(request)
        return reading.recipe_of(body, self.venue.catalogue), body

    async def _catalogue(self, request: Request) -> Json:
        if not self._games:
            job, seconds = catalogue.games, limits.COMPILE_SECONDS
            self._games[:] = await self.venue.compilers.call(seconds, job, self.venue.catalogue)
        return {
            "games": self._games,
            "chosen": self.venue.catalogue.chosen,
            "bots": bot_list(),
            "limits": {"name": limits.NAME_LENGTH, "text": limits.TEXT_LENGTH},
        }

    async def _check(self, request: Request) -> Json:
        recipe, _ = await self._read(request)
        return await self.venue.compilers.call(limits.COMPILE_SECONDS, workshop.check, recipe)

    async def _complete(self, request: Request) -> Json:
        recipe, body = await self._read(request)
        # A recipe takes a blank text for none, but the caret may stand anywhere in one.
        recipe = attrs.evolve(recipe, text=reading.field(body, "text", str, ""))
        offset = reading.field(body, "offset", int)
        if not 0 <= offset <= len(recipe.text):
            raise reading.malformed(f"'offset' must be from 0 to {len(recipe.text)}.")
        job, seconds = workshop.complete, limits.COMPILE_SECONDS
        return await self.venue.compilers.call(seconds, job, recipe, offset)

    async def _test(self, request: Request) -> Json:
        recipe, body = await self._read(request)
        games = reading.field(body, "games", int, _GAMES_TESTED)
        if not 0 <= games <= limits.TEST_GAMES:
            raise reading.malformed(f"A test plays 0 to {limits.TEST_GAMES:,} games.")
        trial = await self.venue.testers.call(limits.TEST_SECONDS, workshop.test, recipe, games)
        failures = []
        for failure, record in trial.failures:
            key = record and self.venue.exhibit(Exhibit(record, failure["problem"]))
            failures.append({**failure, "page": key and f"../replay/{key}"})
        return {**trial.summary, "failures": failures}

    async def _preview(self, request: Request) -> Json:
        recipe, _ = await self._read(request)
        record = await self.venue.compilers.call(limits.COMPILE_SECONDS, workshop.preview, recipe)
        return {"page": f"../rules/{self.venue.exhibit(Exhibit(record))}"}

    async def _tables(self, request: Request) -> Json:
        return {"tables": [self._told(request, each) for each in await self.venue.store.listings()]}

    async def _create(self, request: Request) -> Json:
        recipe, body = await self._read(request)
        seats = reading.seats_of(body)
        names = tuple(seat.name for seat in seats)
        deal = await self.venue.compilers.call(limits.COMPILE_SECONDS, workshop.deal, recipe, names)
        return self._told(request, await self.venue.store.add_table(deal, seats))

    async def _delete(self, request: Request) -> Json:
        await self.venue.delete(reading.number_in(request.path_params["number"], "table"))
        return {}

    async def _set_bot(self, request: Request) -> Json:
        number = reading.number_in(request.path_params["number"], "table")
        seat = reading.number_in(request.path_params["seat"], "seat")
        bot = reading.bot_of(await reading.body_of(request))
        if seat >= len((await self.venue.store.listing(number)).seats):
            raise Refused(HTTPStatus.NOT_FOUND, "The table has no such seat.")
        async with self.venue.visit(number) as table:
            await table.set_bot(seat, bot)
        return self._told(request, await self.venue.store.listing(number))

    def _told(self, request: Request, table: Listing) -> Json:
        url, key = self.site.url(request.headers["host"]), table.spectator_key

        def way_in(key: str | None) -> Json:
            return {"link": key and f"{url}/table/{key}", "page": key and f"../table/{key}"}

        return {
            "id": table.number,
            "title": table.title,
            "variants": table.variants,
            "created": table.created,
            "moves": table.moves,
            "is_over": table.is_over,
            "seats": [
                {"name": seat.name, "bot": seat.bot, **way_in(None if seat.bot else seat.key)}
                for seat in table.seats
            ],
            "spectator": way_in(key),
            "replay": f"../replay/{key}" if table.is_over else None,
            "download": f"../api/table/{key}/download" if table.is_over else None,
        }
