import json
from typing import Any

from django.db import models

from scoring.values import to_json


class JSONText(models.TextField):  # type: ignore[type-arg]
    """JSON kept as text, because PostgreSQL's jsonb reorders keys and rewrites numbers."""

    _pyi_private_set_type: Any
    _pyi_private_get_type: Any

    def from_db_value(self, value: str | None, *_: Any) -> Any:
        return None if value is None else json.loads(value)

    def to_python(self, value: Any) -> Any:
        return json.loads(value) if isinstance(value, str) else value

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else to_json(value)

    def value_to_string(self, obj: models.Model) -> str:
        return to_json(self.value_from_object(obj))
