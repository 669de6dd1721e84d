"""`handoff figure`."""

from argparse import Namespace
from dataclasses import fields

from handoff.cli.console import Refused, say
from handoff.cli.results import subset
from handoff.output.charts.build import build
from handoff.output.charts.files import written
from handoff.output.charts.spec import PICTURES, Spec
from handoff.output.writers import known_format


def figure(arguments: Namespace) -> None:
    """Writes the file, and prints the caption."""
    output = arguments.output
    form = known_format(output.suffix.lower().removeprefix("."), (*PICTURES, "csv", "json"))
    spec = Spec(**{field.name: getattr(arguments, field.name) or "" for field in fields(Spec)})
    built = build(subset(arguments), spec)
    content = written(built, form, arguments.columns)
    try:
        output.write_bytes(content)
    except OSError as error:
        raise Refused(f"{output} cannot be written: {error.strerror}") from None
    if form in PICTURES:
        from handoff.output.charts.fonts import fonts_for

        if warning := fonts_for(built).warning:
            say(f"{warning} Give those levels display names, or install a font that has them.")
    print(built.caption)
