"""Values as people write them, read as meant and made safe to store, once, on the way in."""

import json
import marshal
import math
import re
import unicodedata
from typing import Any

Json = dict[str, Any]

MAX_DEPTH = 100
MAX_COUNT = 10**12
MAX_MAGNITUDE = 1e100  # sums and squares of such numbers stay finite
_CONTAINERS: dict[type, str] = {dict: "an object", list: "a list"}
MASK = "[masked]"

_VERDICTS = {
    **dict.fromkeys(["true", "t", "yes", "y", "pass", "passed", "correct", "success"], True),
    **dict.fromkeys(["false", "f", "no", "n", "fail", "failed", "incorrect", "failure"], False),
    **{"wrong": False, "1": True, "1.0": True, "0": False, "0.0": False},
    **dict.fromkeys("✓✔✅☑", True),
    **dict.fromkeys("✗✘✕✖❌", False),
}
_MISSING = {"", "null", "none", "nan", "na", "n/a", "#n/a", "-"}
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# "1,234" alone is left out: it is 1234 in some countries and 1.234 in others.
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}((,\d{3})+\.\d+|(,\d{3}){2,})")
_DECIMAL_COMMA = re.compile(r"[-+]?((0|\d{4,}),\d+|\d+,(\d\d?|\d{4,}))")
_GROUPED_COUNT = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
_CREDENTIAL_NAME = re.compile(
    r"(api|access|secret|subscription)[-_]?key$|authorization$|^cookie$"
    r"|(access|auth|api|bearer|refresh|hf)[-_]?token$|(client|challenge)[-_]?secret$",
    re.IGNORECASE,
)
_CREDENTIAL_VALUE = re.compile(r"\b(sk-|hf_|gsk_|AIza|Bearer )[\w.-]{20,}")
_ENCODERS = [
    json.JSONEncoder(
        ensure_ascii=False, check_circular=False, separators=(",", ":"), sort_keys=sort
    )
    for sort in (False, True)
]


class InvalidValue(ValueError):
    """A value that cannot be read. The message starts with the path of its field."""


def to_json(value: Any, *, sort_keys: bool = False) -> str:
    return _ENCODERS[sort_keys].encode(value)


def storable(text: str) -> str:
    """The text without NULs and lone surrogates, which databases and browsers refuse."""
    if "\0" not in text and (text.isascii() or _is_unicode(text)):
        return text
    return _UNSTORABLE.sub("\ufffd", text)


def _is_unicode(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def key_of(value: Any) -> bytes:
    """To remember a JSON value by. Unlike `==` it tells 1 from true, and is quicker than text."""
    try:
        return marshal.dumps(value, 2)
    except ValueError:  # of a subclass, or nested too deeply
        return repr(value).encode()


def clean(value: Any, *, mask: bool = False, depth: int = 0) -> Any:
    """Any JSON value made storable: NaN becomes null and, with `mask`, credentials are hidden."""
    if isinstance(value, str):
        return storable(_CREDENTIAL_VALUE.sub(MASK, value) if mask else value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if depth > MAX_DEPTH:
        raise InvalidValue(f"nested deeper than the limit of {MAX_DEPTH} levels")
    if isinstance(value, dict):
        return {
            storable(key): MASK
            if mask and isinstance(item, str) and _CREDENTIAL_NAME.search(key)
            else clean(item, mask=mask, depth=depth + 1)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [clean(item, mask=mask, depth=depth + 1) for item in value]
    return value


def as_text(value: Any) -> str | None:
    """Text as it is; a number, list or object as its JSON."""
    if value is None:
        return None
    if isinstance(value, str):
        return storable(value)
    value = clean(value)
    return None if value is None else json.dumps(value, ensure_ascii=False)


def as_name(value: Any) -> str | None:
    """A task, model or other label: 1, 1.0 and " 1" are one name, and a blank is none.

    An accent is the same whether it was saved as one character or, as on macOS, two.
    """
    if value is None:
        return None
    if isinstance(value, str) and value.isascii() and "\0" not in value:
        return value.strip() or None
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return unicodedata.normalize("NFC", as_text(value) or "").strip() or None


def as_number(value: Any, path: str) -> float | None:
    """A finite number, or None where it is missing, NaN or infinite."""
    if isinstance(value, str):
        text = value.strip().replace("−", "-").replace("\uff0d", "-").replace("\uff0e", ".")
        if text.lower() in _MISSING:
            return None
        if _DECIMAL_COMMA.fullmatch(text):
            text = text.replace(",", ".")
        try:
            value = float(text.replace(",", "") if _GROUPED.fullmatch(text) else text)
        except ValueError:
            raise unexpected(value, path, "a number such as 1234.5") from None
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return None
    if not isinstance(value, int | float):
        raise unexpected(value, path, "a number")
    if abs(value) > MAX_MAGNITUDE:
        raise unexpected(value, path, f"a number no larger than {MAX_MAGNITUDE:g}")
    return float(value)


def as_count(value: Any, path: str) -> int | None:
    if value is None or (type(value) is int and 0 <= value <= MAX_COUNT):
        return value
    if isinstance(value, str) and _GROUPED_COUNT.fullmatch(value.strip()):
        value = value.replace(",", "")
    number = as_number(value, path)
    if number is None:
        return None
    if not number.is_integer() or not 0 <= number <= MAX_COUNT:
        raise unexpected(value, path, f"a whole number from 0 to {MAX_COUNT:,}")
    return int(number)


def as_verdict(value: Any, path: str) -> bool | None:
    if value is None or isinstance(value, bool):
        return value
    # Emoji keyboards put a variation selector after a tick or a cross.
    word = str(value).strip().lower().removesuffix("\ufe0f")
    if word in _MISSING:
        return None
    if word not in _VERDICTS:
        raise unexpected(value, path, "a verdict such as true, false, pass or fail")
    return _VERDICTS[word]


def as_object(value: Any, path: str) -> dict[str, Any]:
    """An object; null counts as an empty one."""
    if value is not None and not isinstance(value, dict):
        raise unexpected(value, path, "an object")
    return value or {}


def as_list(value: Any, path: str) -> list[Any]:
    """A list; null counts as an empty one."""
    if value is not None and not isinstance(value, list):
        raise unexpected(value, path, "a list")
    return value or []


def excerpt(text: str, length: int = 60) -> str:
    text = " ".join(text[: length * 4].split())
    return text if len(text) <= length else text[: length - 1] + "…"


def many(count: int, noun: str) -> str:
    """Such as "1 chain" or "2,400 chains"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def unexpected(value: Any, path: str, wanted: str) -> InvalidValue:
    found = _CONTAINERS.get(type(value))
    return InvalidValue(
        f"{path}: expected {wanted}, found {found or excerpt(to_json(clean(value)))}"
    )
