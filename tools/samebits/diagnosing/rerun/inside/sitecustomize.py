"""Starts the watcher in every Python process of a run, and then any module that this one hides."""

import importlib.machinery
import importlib.util
import os
import sys

import _samebits_watch

_samebits_watch.start()

_others = [path for path in sys.path if os.path.abspath(path) != os.path.dirname(__file__)]
_hidden = importlib.machinery.PathFinder.find_spec(__name__, _others)
if _hidden is not None and _hidden.loader is not None:
    sys.modules[__name__] = importlib.util.module_from_spec(_hidden)
    _hidden.loader.exec_module(sys.modules[__name__])
