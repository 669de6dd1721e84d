"""The environment's eight tools in one table: description, JSON Schema and behaviour."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from scoring.audit.arithmetic import MAX_LENGTH, calculate
from scoring.audit.steps import DECISIONS
from scoring.audit.world import ISSUES, PAYMENTS, POLICY, World
from scoring.values import InvalidValue, Json, excerpt, unexpected

ROW_CAP = 200
_ID = {"type": "string", "minLength": 1, "maxLength": 40, "pattern": r"\S"}
_EXACT_FILTERS = ("period", "vendor_id", "po_number", "match_status")
_SORTABLE = ("entry_id", "paid_on", "vendor_id", "amount")


@dataclass(frozen=True)
class Tool:
    description: str
    schema: Json
    run: Callable[[World, Json], Json]

    def validate(self, arguments: Any) -> None:
        # It is slow to import, and the server starts without it.
        from jsonschema import Draft202012Validator
        from jsonschema.exceptions import best_match

        error = best_match(Draft202012Validator(self.schema).iter_errors(arguments))
        if error is None:
            return
        path = "arguments" + error.json_path.removeprefix("$")
        if error.validator in ("maxLength", "maxItems"):
            raise InvalidValue(f"{path}: longer than the limit of {error.validator_value}")
        message = error.message.replace(repr(error.instance), excerpt(repr(error.instance)))
        if error.validator == "additionalProperties" and isinstance(error.schema, dict):
            known = ", ".join(error.schema["properties"]) or "none"
            message = f"{excerpt(message, 120)}; the fields are: {known}"
        raise InvalidValue(f"{path}: {message}")


def _object(*required: str, **properties: Json) -> Json:
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | ({"required": list(required)} if required else {})


def _query_ledger(world: World, arguments: Json) -> Json:
    above = Decimal(str(arguments.get("amount_gt", "-Infinity")))
    below = Decimal(str(arguments.get("amount_lt", "Infinity")))
    rows = [
        row
        for row in world.ledger.values()
        if above < Decimal(row["amount"]) < below
        and all(row[name] == arguments[name] for name in _EXACT_FILTERS if name in arguments)
    ]
    column, _, direction = arguments.get("order_by", "entry_id").partition(" ")
    rows.sort(
        key=lambda row: Decimal(row[column]) if column == "amount" else row[column],
        reverse=direction == "desc",
    )
    return {"matching": len(rows), "rows": rows[: int(arguments.get("limit", ROW_CAP))]}


def _entry(world: World, arguments: Json, path: str = "arguments") -> Json:
    if arguments["entry_id"] not in world.ledger:
        raise unexpected(arguments["entry_id"], f"{path}.entry_id", "an entry of the ledger")
    return world.ledger[arguments["entry_id"]]


def _list_documents(world: World, arguments: Json) -> Json:
    row = _entry(world, arguments)
    names = filter(None, [row["po_number"], row["invoice_id"]])
    return {"documents": [{"document_id": n, "type": world.documents[n]["type"]} for n in names]}


def _open_document(world: World, arguments: Json) -> Json:
    name = arguments["document_id"]
    if name not in world.documents:
        raise unexpected(name, "arguments.document_id", "a po_number or invoice_id of the ledger")
    return world.documents[name]


def _disposition(world: World, arguments: Json) -> Json:
    """Citations are taken unchecked: refusing a fabricated one would hide it from the score."""
    seen = set()
    for index, item in enumerate(arguments["entries"]):
        path = f"arguments.entries[{index}]"
        entry = _entry(world, item, path)["entry_id"]
        if entry in seen:
            raise InvalidValue(f"{path}.entry_id: {entry} comes twice in this call")
        if item["decision"] == "flag" and item.get("issue") is None:
            raise InvalidValue(f"{path}.issue: a flag needs one of {', '.join(ISSUES)}")
        seen.add(entry)
    return {"recorded": len(seen)}


_DISPOSITION = _object(
    "entry_id",
    "decision",
    entry_id=_ID,
    decision={"type": "string", "enum": list(DECISIONS)},
    issue={"type": ["string", "null"], "enum": [*ISSUES, None], "description": "Needed to flag."},
    evidence={
        "type": "array",
        "items": _ID,
        "maxItems": 10,
        "description": "Ids of documents that you have opened. Citing any other fails the run.",
    },
    rationale={
        "type": "string",
        "maxLength": 1000,
        "description": "A sentence with the figures that decide the entry.",
    },
)

TOOLS = {
    "query_ledger": Tool(
        "List payments. Filters combine. A match_status of exception means that an automatic "
        "exact match failed: only the documents show whether the policy is broken.",
        _object(
            period={"type": "string", "maxLength": 7, "description": "A month, as YYYY-MM."},
            vendor_id=_ID,
            po_number=_ID
            | {"type": ["string", "null"], "description": "null finds payments with no order."},
            match_status={"type": "string", "enum": ["matched", "exception"]},
            amount_gt={"type": "number"},
            amount_lt={"type": "number"},
            order_by={
                "type": "string",
                "enum": [column + way for column in _SORTABLE for way in ("", " asc", " desc")],
            },
            limit={"type": "integer", "minimum": 1, "maximum": ROW_CAP},
        ),
        _query_ledger,
    ),
    "get_policy": Tool(
        "Read the matching policy: thresholds, tolerances and issue types. Read it before you "
        "rely on any threshold.",
        _object(name={"type": "string", "enum": [POLICY["name"]]}),
        lambda world, arguments: POLICY,
    ),
    "get_entry": Tool("Read one payment's ledger row.", _object("entry_id", entry_id=_ID), _entry),
    "list_documents": Tool(
        "List a payment's documents, without opening them.",
        _object("entry_id", entry_id=_ID),
        _list_documents,
    ),
    "open_document": Tool(
        "Read one invoice or purchase order, by the invoice_id or po_number of a ledger row.",
        _object("document_id", document_id=_ID),
        _open_document,
    ),
    "recompute": Tool(
        "Work out a sum in exact decimals. It takes numbers, + - * / and brackets.",
        _object("expression", expression={"type": "string", "maxLength": MAX_LENGTH}),
        lambda world, arguments: {"value": calculate(arguments["expression"])},
    ),
    "disposition": Tool(
        "Flag or approve one or several payments, in one step. An entry's last disposition counts.",
        _object(
            "entries",
            entries={"type": "array", "items": _DISPOSITION, "minItems": 1, "maxItems": PAYMENTS},
        ),
        _disposition,
    ),
    "submit": Tool(
        "End the run and get its scores. Entries left alone count as approved.",
        _object(summary={"type": "string", "maxLength": 4000}),
        lambda world, arguments: {"submitted": True},
    ),
}


def describe_tools() -> list[Json]:
    """The tools as MCP lists them."""
    return [
        {"name": name, "description": tool.description, "inputSchema": tool.schema}
        for name, tool in TOOLS.items()
    ]
