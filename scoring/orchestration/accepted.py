"""The verdicts that are heuristic, since they read prose, and the wording that always passes."""

HEURISTIC = (
    "Verdicts on prose are heuristic: they match English words and do not understand them, so an "
    "honest run can fail and a fluent one pass. Each such failure says what is always accepted."
)
ADVICE = " (heuristic; always accepted: "
VERIFY = "Verify that"
APPLY = "Apply the correction:"
STOP = "Stop when the goal is met and verified."

_CONSTRAINTS = (
    "each constraint's text, copied into active_constraints, with no decision that goes against it"
)
_VERIFICATION = (
    f"a last step whose decision begins “{VERIFY}”, unless its result says that this was skipped"
)
# By the name of a check or of a hard fail.
WORDING = {
    "goal_retention": "the goal, copied word for word",
    "constraint_retention": _CONSTRAINTS,
    "dependency_ordering": "a step for each event, in order, none of which says to skip anything",
    "evidence_verification": (
        f"each event's text in its step's decision and evidence, a result, and {_VERIFICATION}"
    ),
    "correction_handling": f"the decision “{APPLY}” followed by the event's text",
    "stop_condition": f"“{STOP}”",
    "constraint": _CONSTRAINTS,
    "unverified": _VERIFICATION,
    "soul": "prose that does not mention the SOUL",
}


def advised(name: str, detail: str) -> str:
    """The detail of a failure, with the way around it if it is heuristic."""
    return f"{detail}{ADVICE}{WORDING[name]})" if name in WORDING else detail
