"""Probes as a table, for use outside a session."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd

from ..schema.base import Floats
from ..schema.cores import in_threads
from ..schema.errors import SettingsError
from ..schema.occam import OccamProtocol
from ..schema.progress import Track, untracked
from ..schema.protocols import preset
from ..schema.randomness import keyed_rng
from ..schema.session import StudyProtocol
from .curves import protocol_models
from .feasibility import check_reachable, naming
from .probes import EqualError, EqualEvidence, Target, draw_probes
from .trials import draw_probe

MAX_PROBES, MAX_FRESH_PROBES = 1_000_000, 10_000
_CHUNK = 1000


def make_probes(
    protocol: str | StudyProtocol = "occam",
    *,
    kind: Literal["equal-error", "equal-evidence"],
    count: int,
    seed: int = 0,
    error: float | None = None,
    log_bayes_factor: float | None = None,
    track: Track = untracked,
) -> pd.DataFrame:
    """`count` probes of one `kind` under `protocol`, from `seed`: one a row, with lengths in cm.

    Equal-error probes have the fit `error`, or else the protocol's levels in turn. Equal-evidence
    probes have the `log_bayes_factor`, or else the protocol's. Conditions share the count equally,
    and add columns for their name and for the dots' forward positions.
    """
    protocol = preset(protocol) if isinstance(protocol, str) else protocol
    if not isinstance(protocol, OccamProtocol):
        raise SettingsError("Only the protocols of the Occam study have probes.")
    fresh = any(part.geometry.fresh_places for part in protocol.parts().values())
    if not 1 <= count <= (limit := MAX_FRESH_PROBES if fresh else MAX_PROBES):
        raise SettingsError(f"Ask for 1 to {limit:,} probes, not {count:,}.")

    rng, parts, tables = keyed_rng(seed, "probes"), protocol.parts(), []
    for turn, (name, part) in enumerate(parts.items()):
        targets = _targets(part, kind, error, log_bayes_factor)
        with naming(protocol, name):
            for target in targets:
                check_reachable(part, target)
        own = len(range(turn, count, len(parts)))
        for placed, dots, ends in _draw(part, targets, own, rng, track):
            models = protocol_models(placed)
            error_m1, error_m2 = models.fit_errors(dots, ends)
            columns = {
                "end_y": ends[:, 1],
                **{f"y{number}": column for number, column in enumerate(dots.T, 1)},
                "error_m1": error_m1,
                "error_m2": error_m2,
                "log_bayes_factor": models.weigh(error_m1, error_m2),
            }
            if protocol.conditions or fresh:
                columns |= {
                    "condition": name,
                    "dots": len(placed.dot_x),
                    "complexity_difference": models.complexity_difference,
                    **{f"x{number}": x for number, x in enumerate(placed.dot_x, 1)},
                }
            tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)[max(tables, key=lambda t: t.shape[1]).columns]


def _draw(
    part: OccamProtocol, targets: list[Target], count: int, rng: np.random.Generator, track: Track
) -> Iterator[tuple[OccamProtocol, Floats, Floats]]:
    """Runs of probes that share their places, with the targets in turn."""
    if part.geometry.fresh_places:
        for row in track(range(count), "Drawing probes"):
            placed, dots, ends = draw_probe(part, targets[row % len(targets)], rng)
            yield placed, dots[None], ends[None]
        return

    def draw_chunk(chunk: tuple[int, np.random.Generator]) -> None:
        start, own = chunk
        for turn, target in enumerate(targets):
            rows = np.arange(start, min(start + _CHUNK, count))
            if len(rows := rows[rows % len(targets) == turn]):
                dots[rows], ends[rows] = draw_probes(part, target, len(rows), own)

    dots, ends = np.empty((count, len(part.dot_x))), np.empty((count, 2))
    starts = range(0, count, _CHUNK)
    chunks = list(zip(starts, [rng, *rng.spawn(len(starts))], strict=False))
    for _ in track(in_threads(draw_chunk, chunks), "Drawing probes", len(chunks)):
        pass
    yield part, dots, ends


def _targets(
    protocol: OccamProtocol, kind: str, error: float | None, log_bayes_factor: float | None
) -> list[Target]:
    mix = protocol.trials
    if kind == "equal-error" and log_bayes_factor is None:
        if error is not None and not 0 < error < np.inf:
            raise SettingsError(f"A fit error is a positive number, not {error}.")
        return [EqualError(level) for level in (mix.error_levels if error is None else [error])]
    if kind == "equal-evidence" and error is None:
        target = mix.target_log_bayes_factor if log_bayes_factor is None else log_bayes_factor
        return [EqualEvidence(target)]
    raise SettingsError(
        "Probes are either equal-error, which can take an error,"
        " or equal-evidence, which can take a log Bayes factor."
    )
