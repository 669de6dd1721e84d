"""What verdicts rest on besides rules: the files' claims, or a model's judgement."""

import numpy as np

from handoff.output.table import basis_of
from handoff.queries import measures
from handoff.queries.kept import kept
from handoff.queries.measures import Measure
from handoff.queries.results import Results
from scoring.statistics.units import Codes, Mask


def basis(results: Results, rows: Codes, measure: Measure) -> str:
    """Such as "partly model-labelled". Empty for recomputed verdicts, and for a graded measure."""
    if not measure.is_verdict:
        return ""
    decided = rows[np.isfinite(measure.values[rows])]
    masks = _claimed_and_labelled(results, measure.name)
    return basis_of(len(decided), *(int(mask[decided].sum()) for mask in masks))


@kept
def _claimed_and_labelled(results: Results, measure: str) -> tuple[Mask, Mask]:
    marks, name = results.marks, measure.removeprefix(measures.CHECK)
    if measure != measures.OUTCOME:
        claimed = marks.column(name, lambda mark: mark.basis == "claimed") == 1
        return claimed, marks.column(name, lambda mark: mark.is_model_labelled) == 1
    labelled, mixed = results.has("basis", "model-labelled"), results.has("basis", "mixed")
    if mixed.any():
        labelled = labelled | (mixed & marks.having(lambda mark: mark.is_model_labelled))
    return results.has("basis", "claimed", "mixed"), labelled
