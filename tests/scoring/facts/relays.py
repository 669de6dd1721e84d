"""Small chains for the tests of facts."""

from scoring.facts.follow import follow
from scoring.records import Call, Chain


def relay(source, *outputs, **labels):
    inputs = [source, *outputs] if source else [None] * len(outputs)
    calls = [Call(chr(65 + at), output, input=inputs[at]) for at, output in enumerate(outputs)]
    return Chain(calls, **labels)


def fates(chain, template=frozenset()):
    """Each fact with "kept", "lost", "invented" or what it became."""
    return {
        fact.text: "invented" if fact.is_invented else fact.became or fact.fate.value
        for fact in follow(chain, template).facts
    }
