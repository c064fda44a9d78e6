"""Gives a dataset's function keys to draw from, keeps its order, and makes it serial if it must."""

import itertools
import logging
import weakref
from contextlib import suppress
from typing import Any, Callable, List, NamedTuple, Sequence, Tuple

from tensorflow.python.eager import context
from tensorflow.python.framework import config, function, ops
from tensorflow.python.ops import gen_dataset_ops

from .. import seeding
from ..loops import definition_of
from . import markers, remake
from .markers import Role
from .rewrite import Rewrite
from .sources import Source, Sources, merged, sources_of, with_sources
from .survey import Survey
from .twins import LAYER

# Before 2.3, an iterator does not know which one made it.
CAN_MARK = hasattr(gen_dataset_ops, "shuffle_dataset_v3")
# From 2.7 stock keeps the order itself. Before 2.2 only an option can give it up.
_MUST_ORDER = hasattr(gen_dataset_ops, "parallel_map_dataset_v2") and not hasattr(
    config, "enable_op_determinism"
)


class Form(NamedTuple):
    """A kind of dataset that has a function."""

    name: str
    # Takes the dataset, the arguments that all these ops have, and whether to be parallel.
    make: Callable[[Any, remake.Arguments, bool], Any]
    is_parallel: bool = False
    attribute: str = "f"


def sources_in(wrapper: Any) -> Sources:
    """Those of the datasets that a function builds or captures."""
    return _sources_in(wrapper.function, _definitions(wrapper.function))


def _sources_in(traced: Any, definitions: Sequence[Any]) -> Sources:
    listed = {one.id: one for one in markers.listed_in(definitions)}
    return merged([listed.values(), *map(sources_of, traced.captured_inputs)])


def repeatable(dataset: Any, form: Form, variant: Any, source: Any, must_remake: bool) -> Any:
    """Returns the op over `source`, with the sources of that and of its own function."""
    (wrapper,) = dataset._functions()
    traced, sources = wrapper.function, sources_of(source)
    top, *called = definitions = _definitions(traced)
    survey = Survey(called, CAN_MARK, bool(_sources_in(traced, definitions)))
    needs_keys = bool(survey.keyed_nodes(top))
    is_predicate = form.attribute == "predicate"
    lasting = list(survey.lasting_state(top))
    must_rewrite = needs_keys or (lasting and not is_predicate)
    if not (must_rewrite or must_remake or (form.is_parallel and _MUST_ORDER)):
        return with_sources(variant, sources)

    own, layer_uses = _own_source(definitions, sources)
    name, common = traced, remake.common(dataset)
    if must_rewrite:
        is_random = needs_keys or any("seed2" in node.attr for node in lasting)
        rewrite = Rewrite(survey, _has_seed(), seeding.is_by_enable, layer_uses)
        components = len(top.signature.input_arg) - len(traced.captured_inputs)
        place = seeding.next_name() if is_random else ""
        rewrite.of_element(top, components, place, form.name in ("flat_map", "interleave"))
        name = _register(rewrite.functions, dataset)
        if not context.executing_eagerly():
            # Stock's op stays in the graph, unused. Its state must not count against that graph.
            variant.op._set_func_attr(form.attribute, name)
    if needs_keys:
        sources += (own,)
        keyed = remake.keyed(remake.structure(dataset._input_dataset))
        source = markers.marked(source, keyed, markers.as_read(sources), Role.KEY, own.id)
        common = remake.keyed(common) if is_predicate else common
    if lasting and form.is_parallel:
        _warn_of(form, lasting)
    arguments = {"input_dataset": source, "other_arguments": traced.captured_inputs, **common}
    made = form.make(dataset, {**arguments, form.attribute: name}, form.is_parallel and not lasting)
    if needs_keys and is_predicate:
        made = markers.marked(made, remake.structure(dataset), markers.as_read(sources), Role.STRIP)
    return with_sources(made, sources)


def _own_source(definitions: Sequence[Any], beneath: Sources) -> Tuple[Source, int]:
    """And how many functions beneath it use its first Keras layer."""
    nodes = (node for definition in definitions for node in definition.node_def)
    layers = [node.attr[LAYER].list.i[0] for node in nodes if LAYER in node.attr]
    if not layers:
        return Source.function(), 0
    taken = {source.id for source in beneath}
    uses = next(n for n in itertools.count() if Source.layer(min(layers), n).id not in taken)
    return Source.layer(min(layers), uses), uses


def _warn_of(form: Form, lasting: Sequence[Any]) -> None:
    logging.getLogger("tensorflow").warning(
        "This %s runs serially so that it repeats. Its function has state that cannot be "
        "made stateless%s: %s.",
        form.name,
        "" if CAN_MARK else " before TensorFlow 2.3",
        ", ".join(dict.fromkeys(node.op for node in lasting)),
    )


def _definitions(traced: Any) -> List[Any]:
    """Its own, and then those of the functions that it calls."""
    if hasattr(traced, "graph"):
        own = getattr(traced, "function_def", None) or traced._inference_function.definition
        return [own, *map(definition_of, traced.graph._functions.values())]
    return [traced.definition, *map(definition_of, traced._sub_functions.values())]


def _has_seed() -> bool:
    eager = context.executing_eagerly()
    return (context.global_seed() if eager else ops.get_default_graph().seed) is not None


def _register(definitions: Sequence[Any], dataset: Any) -> str:
    """Returns the name of the last."""
    graph, eager = ops.get_default_graph(), context.executing_eagerly()
    for definition in definitions:
        if not eager:
            function._from_definition(definition).add_to_graph(graph)
        if ops.executing_eagerly_outside_functions():
            context.context().add_function_def(definition)
            owner = dataset if eager else graph
            weakref.finalize(owner, _forget, definition.signature.name).atexit = False
    return str(definitions[-1].signature.name)


def _forget(name: str) -> None:
    with suppress(Exception):  # 1.14 cannot, and the context may be another by now.
        context.context().remove_function(name)
