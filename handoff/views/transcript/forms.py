"""What a transcript's address may ask for."""

from django import forms

from handoff.views.common.forms import Choice, Text, Whole

LONGEST_PHRASE = 500
# The rules that can seek a phrase, and what each looks for.
WAYS = {
    "fact": "its value",
    "number": "the number",
    "contains": "these words",
    "states": "what it says",
}


class PhraseForm(forms.Form):
    phrase = Text()
    way = Choice(WAYS)

    def clean_phrase(self) -> str:
        if len(phrase := " ".join(self.cleaned_data["phrase"].split())) > LONGEST_PHRASE:
            raise forms.ValidationError(f"may have up to {LONGEST_PHRASE} characters.")
        return phrase


class TranscriptForm(PhraseForm):
    follow = Text()
    strip = Choice(["all"])
    call = Whole()
    stage = Text()
    show = Text()
    before = Whole()
    after = Whole()
    layout = Choice(["rows", "columns"])
    text = Choice(["plain"])


class TextForm(forms.Form):
    call = Whole()
    of = Text()
