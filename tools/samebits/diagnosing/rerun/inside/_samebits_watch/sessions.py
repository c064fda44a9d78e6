"""Watches what goes into and comes out of a v1 session. Each run is a step."""

from typing import Any, List, Sequence

import numpy as np
from tensorflow.python.client import session
from tensorflow.python.util import nest

from . import journal, places, values

_OP = "Session.run"


def watch() -> None:
    run, call = session.BaseSession._run, session.BaseSession._Callable.__call__

    def running(self: Any, handle: Any, fetches: Any, feeds: Any, *rest: Any) -> Any:
        results = run(self, handle, fetches, feeds, *rest)
        names = [getattr(fetch, "name", fetch) for fetch in nest.flatten(fetches)]
        _record(list((feeds or {}).values()), nest.flatten(results), names)
        return results

    def calling(self: Any, *feeds: Any, **options: Any) -> Any:
        results = call(self, *feeds, **options)
        _record(feeds, results, [])
        return results

    session.BaseSession._run, session.BaseSession._Callable.__call__ = running, calling


def _record(feeds: Sequence[Any], results: Sequence[Any], names: List[Any]) -> None:
    if not journal.is_watching():
        return
    if len(names) != len(results):  # A sparse fetch has several.
        names = [f"fetch {number}" for number in range(len(results))]
    line, fed = places.here(), [values.digest(feed) for feed in feeds]
    events = [["Session feed", "", line, "", "", fed, []]]
    for name, result in zip(names, results):
        if np.asarray(result).dtype.kind not in "OSU":
            own = [values.digest(result)]
            events.append([_OP, str(name), line, "", "", [values.OPAQUE], own])
            if values.is_in_focus(_OP, line):
                values.keep(own, [result])
    if values.is_in_focus("Session feed", line):
        values.keep(fed, feeds)
    journal.write(events)
    journal.end_step()
