"""One record to one `handoff/1` chain, as its mapping says."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from handoff.readers.mapping.expressions import Expression
from handoff.readers.mapping.functions import holds
from handoff.readers.mapping.language import CALL_FIELDS, CHAIN_FIELDS, Plan
from handoff.readers.mapping.leftovers import Ledger, keep
from handoff.readers.mapping.records import items_of
from handoff.readers.mapping.scope import Scope
from scoring.format import MAX_CALLS, MAX_CHECKS
from scoring.records import Call, Chain
from scoring.values import InvalidValue, as_object, as_text

CHAIN_NAMES = {field.name for field in fields(Chain)} - {"extra"} | {"experiment"}
CALL_NAMES = {field.name for field in fields(Call)} - {"extra"}

# Calls or checks, each with the item of `each` that it was made from.
Made = list[tuple[dict[str, Any], Any]]


class ChainBuilder:
    """`matched` says, for each expression that ran, whether it found anything."""

    def __init__(self, plan: Plan, scope: Scope, matched: dict[Expression, bool]) -> None:
        self._plan = plan
        self._scope = scope
        self._matched = matched
        self.ledger = Ledger(scope.record.children)
        self._sought = self._found = False
        self._calls: list[dict[str, Any]] = []
        self._call_items: Made = []
        # Waiting for the next call: the texts that are its input, and the items that lead to it.
        self._given: list[str] = []
        self._unplaced: list[Any] = []

    def build(self, *, with_leftovers: bool = True) -> dict[str, Any]:
        plan, record = self._plan, self._scope.record.value
        chain = {name: self._take(plan[name], record) for name in CHAIN_FIELDS if name in plan}
        for name in ("factors", "scores", "claimed", "total_usage"):
            if name in plan:
                chain[name] = self._take_named(plan[name], record)
        self.ledger.add_text(chain.get("answer"))
        self._add_calls(plan.get("stages", []), record)
        if any(self._given):
            unanswered = "\n\n".join(self._given)
            self._add_call({"stage": "user", "written_by": "user", "output": unanswered})
        chain["calls"] = self._calls
        checks = self._checks()
        chain["checks"] = [check for check, _ in checks]
        if self._sought and not self._found:
            raise InvalidValue("the mapping finds none of its fields in this record")
        holder = self._calls[-1] if self._calls else chain
        calls = [*self._call_items, *((holder, item) for item in self._unplaced)]
        if with_leftovers:
            self._keep_leftovers(chain, calls, checks)
        if self._scope.record.lacks:
            chain["unscored_because"] = self._scope.record.lacks
        if "experiment" in plan:
            chain["experiment"] = plan["experiment"]
        return chain

    def _add_calls(self, stages: list[Plan], source: Any) -> None:
        for stage in stages:
            for item in self._items(stage, source):
                if "each" in stage:
                    self._unplaced.append(item)
                if "stages" in stage:
                    self._scope.outer.append(item)
                    self._add_calls(stage["stages"], item)
                    self._scope.outer.pop()
                elif "is_input" in stage and holds(self._find(stage["is_input"], item)):
                    self._given.append(as_text(self._take(stage["output"], item)) or "")
                else:
                    self._add_call(self._call(stage, item))

    def _call(self, stage: Plan, item: Any) -> dict[str, Any]:
        call = {"stage": self._name(stage, "name", item)}
        call |= {key: self._take(stage[key], item) for key in CALL_FIELDS if key in stage}
        if "scores" in stage:
            call["scores"] = self._take_named(stage["scores"], item)
        if self._given:
            call["input"] = "\n\n".join(filter(None, [*self._given, as_text(call.get("input"))]))
        return call

    def _add_call(self, call: dict[str, Any]) -> None:
        for text in (*self._given, *map(call.get, ("input", "output", "handoff"))):
            self.ledger.add_text(text)
        handoff = call.get("handoff")
        self._scope.previous = call["output"] if handoff is None else handoff
        self._calls.append(call)
        self._call_items += [(call, item) for item in self._unplaced]
        self._given, self._unplaced = [], []
        if len(self._calls) > MAX_CALLS:
            raise InvalidValue(f"stages: over the limit of {MAX_CALLS:,} calls")

    def _checks(self) -> Made:
        checks: Made = []
        for spec in self._plan.get("checks", []):
            for item in self._items(spec, self._scope.record.value):
                check = {key: self._name(spec, key, item) for key in ("name", "stage")}
                flags = ("carried", "observe", "claimed")
                check |= {k: self._take(spec[k], item) for k in flags if k in spec}
                check["rule"] = self._rule(spec, item)
                checks.append((check, item if "each" in spec else None))
                if len(checks) > MAX_CHECKS:
                    raise InvalidValue(f"checks: over the limit of {MAX_CHECKS:,}")
        return checks

    def _rule(self, spec: Plan, item: Any) -> Any:
        rule = spec.get("rule")
        if isinstance(rule, Expression):
            rule = as_object(self._take(rule, item), rule.key)
        else:
            self._scope.spend_on(rule)
        if not rule or "expected" not in spec:
            return rule
        expected = self._take(spec["expected"], item)
        if rule.get("type") == "regex":
            return rule | {"pattern": expected}
        return rule | {"values" if isinstance(expected, list) else "value": expected}

    def _items(self, spec: Plan, source: Any) -> Iterator[Any]:
        """The source itself or the items of `each`, where `when` holds, with the scope on them."""
        scope = self._scope
        if "each" not in spec:
            if "when" not in spec or holds(spec["when"].evaluate(source, scope)):
                yield source
            return
        container = self._find(spec["each"], source)
        self.ledger.alive.append(container)
        outer_place, scope.index = (scope.key, scope.index), 0
        for key, item in items_of(container, spec["each"].key):
            scope.key = key
            scope.spend(1)
            if "when" not in spec or holds(spec["when"].evaluate(item, scope)):
                slot = (id(container), key)
                self.ledger.slots.update([slot, *scope.origins.get(slot, [])])
                if isinstance(item, dict | list):
                    self.ledger.items.add(id(item))
                yield item
                scope.index += 1
        scope.key, scope.index = outer_place

    def _name(self, spec: Plan, key: str, item: Any) -> Any:
        """From an expression, else as written; an object's items are named by their keys."""
        found = self._take(spec[f"{key}_from"], item) if f"{key}_from" in spec else None
        if found is not None or key in spec:
            return spec[key] if found is None else found
        keyed = key == "name" and "each" in spec and isinstance(self._scope.key, str)
        return self._scope.key if keyed else None

    def _take_named(self, spec: Expression | dict[str, Expression], item: Any) -> Any:
        if isinstance(spec, Expression):
            return self._take(spec, item)
        return {name: self._take(expression, item) for name, expression in spec.items()}

    def _take(self, expression: Expression, item: Any) -> Any:
        """Evaluates for storing: a field that the result holds unchanged is no longer left over."""
        value = self._find(expression, item)
        self._scope.spend_on(value)
        self.ledger.add_stored(value, self._scope.reads)
        return value

    def _find(self, expression: Expression, item: Any) -> Any:
        value = expression.evaluate(item, self._scope)
        reads = self._scope.reads
        # A field that is there but null, or a condition that says no, is a match too;
        # but an output that is null throughout is worth a note.
        if value is not None or (reads and not expression.ends_in_field):
            self._matched[expression] = True
        else:
            stated = bool(reads) and reads[-1][1] is None and not expression.key.endswith(".output")
            self._matched[expression] = stated or self._matched.get(expression, False)
        if expression.field_names:
            self._sought, self._found = True, self._found or bool(reads)
        return value

    def _keep_leftovers(self, chain: dict[str, Any], calls: Made, checks: Made) -> None:
        ledger, record = self.ledger, self._scope.record
        grouped = None if "tree" in self._plan else record.rows
        if grouped:
            ledger.share(record.value, grouped)
        for pairs, names in ((calls, CALL_NAMES), (checks, ())):
            for target, item in pairs:
                if isinstance(item, dict) and not any(item is kept for kept in target.values()):
                    self._keep(item, target, CHAIN_NAMES if target is chain else names)
        if id(record.value) not in ledger.items:
            self._keep(record.value, chain, CHAIN_NAMES)
        self._keep(self._scope.joined, chain, CHAIN_NAMES)
        self._keep({"header": record.header}, chain, CHAIN_NAMES)
        if record.rows:
            self._keep({"rows": record.rows if grouped else record.rows[1:]}, chain, CHAIN_NAMES)

    def _keep(self, source: Any, target: dict[str, Any], reserved: Any) -> None:
        left = self.ledger.leftovers(source)
        self._scope.spend_on(left)
        keep(left, target, reserved)
