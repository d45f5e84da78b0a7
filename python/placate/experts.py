"""Pools expert opinions into a Bayesian network, and carries the uncertainty to every query."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from . import _native, _plots
from ._arguments import Method, how, listed, whole
from ._columns import is_a
from ._errors import warn
from ._fit import Fit
from ._results import Report, as_html
from ._tables import Data, Origin, Path, frame, table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["Network", "Pool", "pool"]


class Network:
    """A Bayesian network, whose tables may be pooled and so uncertain.

    Args:
        source: A folder that a pool was saved in; a BIF, XMLBIF, NET, XDSL or CSV file; or, for nodes with
            the states `yes` and `no`, a networkx graph or pairs or a data frame of parent and child.
    """

    def __init__(self, source: Any) -> None:
        self._beliefs: _native.Beliefs
        if isinstance(source, Network):
            self._beliefs = source._beliefs
        elif isinstance(source, str | os.PathLike):
            self._beliefs = _native.Beliefs.open(os.path.expanduser(source))
        else:
            if is_a(source, "networkx", "DiGraph"):
                source = [*((node, None) for node in source), *source.edges()]
            if not isinstance(source, pd.DataFrame):
                source = pd.DataFrame(source, columns=["parent", "child"], dtype=object)
            self._beliefs = _native.Beliefs.parse(source.to_csv(index=False))

    @property
    def states(self) -> dict[str, list[str]]:
        """Each node's states."""
        return dict(self._beliefs.states())

    def query(self, node: str, given: Mapping[str, str] | None = None) -> pd.DataFrame:
        """The probability of each of a node's states, given other nodes' states."""
        states, _, notes = self._beliefs.query(node, _settings(given))
        warn(notes)
        return frame(states)

    def contributions(self, node: str, given: Mapping[str, str] | None = None) -> pd.DataFrame:
        """Each pooled cell's share of the uncertainty in that query: what to ask again."""
        _, shares, notes = self._beliefs.query(node, _settings(given))
        warn(notes)
        return frame(shares, 0)

    def export(self, format: Literal["bif", "xmlbif", "net", "xdsl"] = "bif") -> str:
        """The text of a file, with the posterior mean of each pooled table."""
        text, notes = self._beliefs.export(format)
        warn(notes)
        return text

    def __repr__(self) -> str:
        return f"<placate.experts.Network of {len(self.states)} nodes>"


class Pool(Network):
    """A network with its pooled opinions, from `pool`."""

    def __init__(self, native: _native.Pool) -> None:
        self._native, self._beliefs = native, native.beliefs()
        self.fit = Fit(native.fit(), Origin())
        """The regression behind the consensus."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Pool, (self._native,)

    @property
    def consensus(self) -> pd.DataFrame:
        """The pooled probabilities, by `node`, `given` and `state`, beside simpler pools."""
        return frame(self._native.consensus(), 3)

    @property
    def biases(self) -> pd.DataFrame:
        """Each expert's bias, in logits."""
        return frame(self._native.biases())

    @property
    def findings(self) -> list[str]:
        """Whether there is an expert effect, whether the network's structure helped, and who stands out."""
        return self._native.findings()

    def summary(self) -> str:
        """What `placate experts pool` prints."""
        return self._native.summary()

    def report(self) -> Report:
        return Report(self._native.report())

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draws the consensus with matplotlib."""
        consensus = self.consensus
        labels = [f"{node}={state} | {given}".removesuffix(" | ") for node, given, state in consensus.index]
        return _plots.intervals(consensus.set_axis(labels), "probability", ax)

    def save(self, dir: Path, *, report: bool = False) -> None:
        """Writes the folder that `placate experts pool --out` would, which `Network` opens."""
        self._native.save(os.path.expanduser(dir), report)

    def __repr__(self) -> str:
        return self.summary().rstrip()

    def _repr_html_(self) -> str:
        return as_html(self.consensus.iloc[:, :5], *self.findings, self.fit.verdict.text)


def pool(
    network: Any,
    answers: Data,
    priors: str | Iterable[str] | None = None,
    *,
    favourable: Mapping[str, str] | None = None,
    covariates: str | Iterable[str] = (),
    group: str | None = None,
    percent: bool = False,
    censoring_margin: float = 0.005,
    draws: int = 4000,
    method: Method = "auto",
    seed: int = 1,
    threads: int | None = None,
) -> Pool:
    """Pools the experts' answers into a consensus for each node or cell.

    Args:
        network: A `Network`, or any source of one.
        answers: The columns `expert`, `node` and `probability`, with `given` and `state` where a table's cell
            is meant; or `expert` and a column for each node.
        priors: Statements such as `"P(expert.sd > 0.5) = 0.01"`.
        favourable: The state of each node towards which an optimist leans, if it is not the first.
        covariates: Columns that describe the experts and may explain their bias.
        group: A column that puts the experts in groups, whose members may share a bias.
        percent: Every answer is a percentage, even one such as 0.5.
        censoring_margin: An answer of 0 or 1 means one within this of it.
        draws: The number of joint draws to keep.
    """
    reading = dict(covariates=listed(covariates), group=group, percent=percent)
    pooling = dict(favourable=_settings(favourable), priors=listed(priors), censoring_margin=censoring_margin)
    settings = dict(reading, **pooling, draws=whole("draws", draws))
    return Pool(Network(network)._beliefs.pool(table(answers)[0], settings, how(method, seed, threads)))


def _settings(states: Mapping[str, str] | None) -> list[str]:
    return [f"{node}={state}" for node, state in (states or {}).items()]
