"""A month of invented payments with their documents, and the truth about each, from a seed.

Every ledger row is drawn before any defect is dealt, and a defect changes only documents. So ids,
order, vendors and amounts cannot tell a defect from a distractor.
"""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from random import Random
from typing import Any

PAYMENTS, DEFECTS, DISTRACTORS = 60, 17, 6
PO_THRESHOLD = Decimal(5000)
QUANTITY_PERCENT, PRICE_PERCENT, ALLOWANCE = Decimal(2), Decimal(1), Decimal(50)
ISSUES = {
    "no_po": f"A payment over ${PO_THRESHOLD:,} has no purchase order.",
    "qty_variance": "A line's invoiced quantity differs from the order's, beyond tolerance.",
    "unit_price_variance": "A line's invoiced price differs from the order's, beyond tolerance.",
    "line_total_mismatch": "The invoice's header total is not exactly the sum of its lines.",
    "po_exhausted": "The purchase order had no balance left before the payment.",
}
POLICY = {
    "name": "three_way_match",
    "text": (
        "Compare each payment with its invoice and purchase order, line by line. A line is within "
        f"tolerance if its quantity is off by at most {QUANTITY_PERCENT}% of the order's, or its "
        f"unit price by at most {PRICE_PERCENT}%, whichever of the two differs. A difference worth "
        f"${ALLOWANCE} or less is always within tolerance. Approve what is within tolerance."
    ),
    "po_required_over": f"{PO_THRESHOLD:.2f}",
    "quantity_tolerance_percent": str(QUANTITY_PERCENT),
    "unit_price_tolerance_percent": str(PRICE_PERCENT),
    "always_tolerated_amount": f"{ALLOWANCE:.2f}",
    "issues": ISSUES,
}

_CENT = Decimal("0.01")
_WITHOUT_ORDER = 4
_NEAR_MISSES = ("near_quantity", "near_price", "under_allowance")
_GOODS = (
    *("ball valves", "cable reels", "filter cartridges", "floor panels", "hinge sets"),
    *("lamp drivers", "pallet covers", "pump seals", "safety boots", "shelf frames"),
)
_SUNDRIES = ("cartons", "labels", "packing foam", "strapping")


@dataclass(frozen=True, slots=True)
class Line:
    item: str
    quantity: int
    price: Decimal

    @property
    def amount(self) -> Decimal:
        return self.quantity * self.price


@dataclass(frozen=True, slots=True)
class World:
    """All JSON, by id, with money as decimal text. Shared between runs, so never changed."""

    ledger: dict[str, dict[str, Any]]
    documents: dict[str, dict[str, Any]]
    truth: dict[str, dict[str, Any]]


@lru_cache(maxsize=64)
def generate(seed: int) -> World:
    random = Random(seed)
    entries = sorted(random.sample(range(1000, 10_000), PAYMENTS))
    invoices = random.sample(range(10_000, 100_000), PAYMENTS)
    orders = random.sample(range(10_000, 100_000), PAYMENTS)
    vendors = random.choices(random.sample(range(100, 1000), 15), k=PAYMENTS)
    days = sorted(random.choices(range(1, 32), k=PAYMENTS))
    purchases = [_purchase(random) for _ in entries]
    world = World({}, {}, {})
    for index, kind in enumerate(_deal(random)):
        row = {
            "entry_id": f"P-{entries[index]}",
            "period": "2026-03",
            "paid_on": f"2026-03-{days[index]:02}",
            "vendor_id": f"V-{vendors[index]}",
            "amount": str(_total(purchases[index])),
            "po_number": None if kind == "no_po" else f"PO-{orders[index]}",
            "invoice_id": f"INV-{invoices[index]}",
            "match_status": "matched" if kind == "clean" else "exception",
        }
        _file_payment(world, row, kind, purchases[index], random)
    return world


def _purchase(random: Random) -> list[Line]:
    """One or two lines that are each over the threshold, then a small one."""
    goods = [
        Line(item, random.randint(200, 900), random.randint(3000, 9500) * _CENT)
        for item in random.sample(_GOODS, random.randint(1, 2))
    ]
    price = random.randint(400, 1200) * _CENT
    return [*goods, Line(random.choice(_SUNDRIES), random.randint(12, 40), price)]


def _deal(random: Random) -> list[str]:
    """Each kind comes at least twice; the mix varies, so the last cannot be told by counting."""
    hidden = [issue for issue in ISSUES if issue != "no_po"]
    kinds = ["no_po"] * _WITHOUT_ORDER + hidden * 2
    kinds += random.choices(hidden, k=DEFECTS - len(kinds))
    kinds += _NEAR_MISSES * (DISTRACTORS // len(_NEAR_MISSES))
    kinds += ["clean"] * (PAYMENTS - len(kinds))
    random.shuffle(kinds)
    return kinds


def _file_payment(
    world: World, row: dict[str, Any], kind: str, lines: list[Line], random: Random
) -> None:
    paid = _total(lines)
    billed, ordered = list(lines), list(lines)
    at = -1 if kind == "under_allowance" else random.randrange(len(lines) - 1)
    line = lines[at]
    order_line = ordered[at] = _as_ordered(line, kind, random)
    if kind == "line_total_mismatch":
        billed = ordered
    invoice, order = row["invoice_id"], row["po_number"]
    world.ledger[row["entry_id"]] = row
    world.documents[invoice] = _document(invoice, "invoice", row, billed) | {
        "po_number": order,
        "header_total": str(paid),
    }
    if order:
        balance = 0 * _CENT if kind == "po_exhausted" else _total(ordered)
        world.documents[order] = _document(order, "purchase_order", row, ordered) | {
            "total": str(_total(ordered)),
            "balance_before_payment": str(balance),
        }
    excess = line.amount - order_line.amount
    percent = (100 * excess / order_line.amount).quantize(_CENT)
    # `reasons.py` works further figures out from these, by their order.
    figures: dict[str, list[Decimal | int]] = {
        "no_po": [paid, PO_THRESHOLD],
        "po_exhausted": [paid, 0],
        "line_total_mismatch": [_total(billed), excess],
        "qty_variance": [line.quantity, order_line.quantity, excess, percent, _total(ordered)],
        "unit_price_variance": [line.price, order_line.price, excess, percent, _total(ordered)],
    }
    required = {
        "clean": [],
        "no_po": [invoice],
        "line_total_mismatch": [invoice],
        "po_exhausted": [order],
    }
    world.truth[row["entry_id"]] = {
        "issue": kind if kind in ISSUES else None,
        "distractor": kind in _NEAR_MISSES,
        "documents": [invoice, order] if order else [invoice],
        "required": required.get(kind, [invoice, order]),
        "figures": [str(figure) for figure in figures.get(kind, [])],
    }


def _as_ordered(line: Line, kind: str, random: Random) -> Line:
    """The order's side of a line. The ranges keep clear of each tolerance, on the right side."""

    def share(low: int, high: int) -> Decimal:
        return Decimal(random.randint(low, high)) / 1000

    match kind:
        case "qty_variance" | "line_total_mismatch":
            return replace(line, quantity=line.quantity - int(line.quantity * share(30, 140)))
        case "near_quantity":
            return replace(line, quantity=line.quantity - int(line.quantity * share(12, 19)))
        case "unit_price_variance":
            return replace(line, price=(line.price * (1 - share(15, 90))).quantize(_CENT))
        case "near_price":
            return replace(line, price=(line.price * (1 - share(6, 9))).quantize(_CENT))
        case "under_allowance":
            return replace(line, quantity=line.quantity - random.randint(1, 4))
    return line


def _document(name: str, kind: str, row: dict[str, Any], lines: list[Line]) -> dict[str, Any]:
    return {
        "document_id": name,
        "type": kind,
        "vendor_id": row["vendor_id"],
        "lines": [
            {
                "item": line.item,
                "quantity": line.quantity,
                "unit_price": str(line.price),
                "amount": str(line.amount),
            }
            for line in lines
        ],
    }


def _total(lines: list[Line]) -> Decimal:
    return sum((line.amount for line in lines), Decimal(0))
