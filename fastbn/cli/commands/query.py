"""`fastbn query`."""

from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from fastbn.cli.console import show_json, show_table
from fastbn.cli.names import matcher
from fastbn.cli.table_options import TableOptions
from fastbn.errors import InputError, unknown


def query(
    network: Path,
    target: str,
    /,
    evidence: Annotated[tuple[str, ...], Parameter(alias="-e", metavar="NODE=STATE")] = (),
    *,
    data: Annotated[Path | None, Parameter(metavar="TABLE")] = None,
    json: Annotated[bool, Parameter(negative=())] = False,
    table: TableOptions | None = None,
) -> None:
    """Give the probabilities of a node's states.

    Args:
        network: A network file, or alarm, asia or insurance. With --data, any graph or result file.
        target: The node to ask about.
        evidence: What is known, each as NODE=STATE. A column that was cut into bins takes a number.
        data: A table to fit the probabilities on first.
        json: Print one JSON object instead of text.
    """
    from fastbn.network.files import load_any
    from fastbn.network.network import Network

    model = load_any(network)
    if data is not None:
        from fastbn.cli.inputs import read_data_for
        from fastbn.network.fitting import fit

        model = fit(model, read_data_for(model, table, data))
    if not isinstance(model, Network):
        raise InputError(
            f"{network} holds a graph without probabilities; add --data TABLE to fit them, "
            "or learn with -o model.bif"
        )
    node, known = matcher(model.dag.nodes)(target), _parsed(evidence, model.dag.nodes)
    answer = model.query(node, evidence=known)
    if json:
        show_json({"target": node, "evidence": known, "probabilities": dict(answer.items())})
    else:
        show_table([str(node), "probability"], [(state, _figure(p)) for state, p in answer.items()])


def _parsed(evidence: Iterable[str], nodes: tuple[Hashable, ...]) -> dict[Hashable, str]:
    match, known = matcher(nodes), dict[Hashable, str]()
    for item in evidence:
        # Names and states may hold "=" themselves, as the state ">=7.5" does.
        splits = [(match(item[:i]), item[i + 1 :].strip()) for i, sign in enumerate(item) if sign == "="]
        if not splits:
            raise InputError(f"evidence is written NODE=STATE, with no space, not {item!r}")
        node, state = next((split for split in splits if split[0] in nodes), splits[0])
        if node not in nodes:
            raise unknown("node", node, nodes)
        if known.setdefault(node, state) != state:
            raise InputError(f"{node!r} is given both as {known[node]!r} and as {state!r}; keep one")
    return known


def _figure(probability: float) -> str:
    return f"{probability:.2e}" if 0 < probability < 1e-4 else f"{probability:.6f}"
