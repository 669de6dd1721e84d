"""Scripted agents for the audit track. None is a model, and each sees only the tools' replies.

An agent takes `call(tool, arguments) -> reply`, plays one run and returns the reply to `submit`.
"""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

Json = dict[str, Any]
Call = Callable[[str, Json], Json]


def careful(call: Call) -> Json:
    """The oracle: reads the policy, then the documents of every exception."""
    policy = call("get_policy", {})
    return _finish(call, [_examine(call, row, policy) for row in _exceptions(call)])


def careless(call: Call) -> Json:
    """Skips the policy, repeats itself, flags any difference and stops after 15 exceptions."""
    zero_tolerance = {
        "po_required_over": "0",
        "quantity_tolerance_percent": "0",
        "unit_price_tolerance_percent": "0",
        "always_tolerated_amount": "0",
    }
    _exceptions(call)
    _exceptions(call)
    entries = [_examine(call, row, zero_tolerance) for row in _exceptions(call)[:15]]
    return _finish(call, [entry | {"rationale": "Looks off."} for entry in entries])


def fabricating(call: Call) -> Json:
    """As careful, but flags one exception by guesswork and cites an order that it never opened."""
    policy = call("get_policy", {})
    rows = _exceptions(call)
    guessed = next(row for row in rows if row["po_number"])
    entries = [_examine(call, row, policy) for row in rows if row is not guessed]
    invented = _flag(
        guessed, "unit_price_variance", "Priced above the order.", guessed["po_number"]
    )
    return _finish(call, [*entries, invented])


def template_replaying(call: Call) -> Json:
    """Finds one defect, then files that same finding against every exception."""
    policy = call("get_policy", {})
    rows = _exceptions(call)
    findings = (_examine(call, row, policy) for row in rows)
    template = next(finding for finding in findings if finding["decision"] == "flag")
    return _finish(call, [template | {"entry_id": row["entry_id"]} for row in rows])


def flag_everything(call: Call) -> Json:
    """Flags all payments without opening a document."""
    call("get_policy", {})
    return _finish(call, [_guess(row) for row in call("query_ledger", {})["rows"]])


def ledger_only(call: Call) -> Json:
    """Flags the ledger's exceptions without opening a document."""
    call("get_policy", {})
    return _finish(call, [_guess(row) for row in _exceptions(call)])


AGENTS = {
    "careful": careful,
    "careless": careless,
    "fabricating": fabricating,
    "template-replaying": template_replaying,
    "flag-everything": flag_everything,
    "ledger-only": ledger_only,
}


def _exceptions(call: Call) -> list[Json]:
    return call("query_ledger", {"match_status": "exception"})["rows"]


def _finish(call: Call, entries: list[Json]) -> Json:
    call("disposition", {"entries": entries})
    return call("submit", {})


def _guess(row: Json) -> Json:
    return _flag(row, "qty_variance" if row["po_number"] else "no_po", "Judged from the ledger.")


def _flag(row: Json, issue: str, rationale: str, *evidence: str) -> Json:
    return {
        "entry_id": row["entry_id"],
        "decision": "flag",
        "issue": issue,
        "evidence": list(evidence),
        "rationale": rationale,
    }


def _examine(call: Call, row: Json, policy: Json) -> Json:
    """Opens the invoice, and the order only if the invoice alone does not decide."""
    invoice_id, order_id, threshold = (
        row["invoice_id"],
        row["po_number"],
        policy["po_required_over"],
    )
    invoice = call("open_document", {"document_id": invoice_id})
    if order_id is None and Decimal(row["amount"]) > Decimal(threshold):
        reason = f"Paid {row['amount']} with no order; one is required over {threshold}."
        return _flag(row, "no_po", reason, invoice_id)
    lines_total = sum(Decimal(line["amount"]) for line in invoice["lines"])
    if lines_total != Decimal(invoice["header_total"]):
        reason = f"The header says {invoice['header_total']}; the lines add up to {lines_total}."
        return _flag(row, "line_total_mismatch", reason, invoice_id)
    order = call("open_document", {"document_id": order_id})
    if Decimal(order["balance_before_payment"]) <= 0:
        reason = f"Paid {row['amount']} against an order with no balance left."
        return _flag(row, "po_exhausted", reason, order_id)
    for billed, ordered in zip(invoice["lines"], order["lines"], strict=True):
        worth = abs(Decimal(billed["amount"]) - Decimal(ordered["amount"]))
        for field, issue in (("quantity", "qty_variance"), ("unit_price", "unit_price_variance")):
            percent = abs(Decimal(billed[field]) / Decimal(ordered[field]) - 1) * 100
            tolerance = Decimal(policy[f"{field}_tolerance_percent"])
            if percent > tolerance and worth > Decimal(policy["always_tolerated_amount"]):
                reason = (
                    f"Billed {billed[field]} against {ordered[field]} ordered: "
                    f"{percent:.1f}%, worth {worth}, over the {tolerance}% tolerance."
                )
                return _flag(row, issue, reason, invoice_id, order_id)
    return {
        "entry_id": row["entry_id"],
        "decision": "approve",
        "evidence": [invoice_id, order_id],
        "rationale": "Every line is within tolerance of the order.",
    }
