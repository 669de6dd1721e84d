"""What is a fact, and which ways of writing it are the same."""

import pytest

from scoring.facts.follow import follow
from tests.scoring.facts.relays import fates, relay


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Send 35 saplings for $950.", "35=number|$950=money"),
        ("Take 2.5 mg for three weeks at 20°C.", "2.5 mg=number|three weeks=number|20°C=number"),
        ("It rose 12% to £1.4m, or EUR 30k.", "12%=percent|£1.4m=money|EUR 30k=money"),
        ("We carry 400 pounds of food.", "400 pounds=number"),
        ("See you Friday, 9 March 2026, 3:30 pm.", "Friday=weekday|9 March 2026=date|3:30 pm=time"),
        ("In March 1,200 people came.", "March=date|1,200=number"),
        ("By June 3.5% had left.", "June=date|3.5%=percent"),
        ("It opened in 1998 and seats 2000 guests.", "1998=date|2000=number"),
        ("Contact Dr. Maria Lopez in Zürich.", "Maria Lopez=name|Zürich=place"),
        ("Priya will go to the south entrance.", "Priya=name|south entrance=place"),
        ("Okonkwo will sign it for Halvorsen.", "Okonkwo=name|Halvorsen=name"),
        ("Quote KT-47, v2.3.1 and seat 14C.", "KT-47=code|v2.3.1=code|14C=code"),
        ("Ring +44 20 7946 0958 or 555-0142.", "+44 20 7946 0958=code|555-0142=code"),
        ("Open /srv/app/run.log and notes.md.", "/srv/app/run.log=path|notes.md=path"),
        ("See https://example.org/a?b=1.", "https://example.org/a?b=1=url"),
        ("Write to ana.k@example.org, and/or wait.", "ana.k@example.org=email"),
        ("1. Buy milk\n2) Buy eggs\n(3) Go home\nStep 4: rest [5]", ""),
        ("Do this: 1. Buy milk 2. Buy 7 eggs 3. Go home", "7=number"),
        ("The debut studio album needs numpy-1.26.4.", "numpy-1.26.4=code"),
        ("Summarise it in 50 words or 3 bullet points.", ""),
        ("No one may march in the second half.", ""),
        ("## Key Findings\n**Next Steps:** Volunteers will help. Engraving can wait.", ""),
        ("<think>Maybe 12, for Anna.</think>Buy 14.", "14=number"),
        (
            '{"budget": 950, "who": "Zo\\u00eb Adler", "x": "a\\nFriday"}',
            "950=number|Zoë Adler=name|Friday=weekday",
        ),
        ("```python\ndef f(n):\n    x = n * 37\n    return Foo(x, 99)\n```", ""),
        (
            "Die Lieferung der 40 Stühle ist am Freitag in Basel.",
            "40=number|Freitag=weekday|Basel=place",
        ),
    ],
)
def test_facts_are_found_with_their_kinds(text, facts):
    found = follow(relay(text, text)).facts
    assert "|".join(f"{fact.text}={fact.kind}" for fact in found) == facts


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("6 crates", "six crates"),
        ("6 crates", "half a dozen crates"),
        ("24 crates", "two dozen crates"),
        ("12 crates", "a dozen crates"),
        ("125 crates", "one hundred and twenty-five crates"),
        ("2,500,000 crates", "two and a half million crates"),
        ("500000 crates", "half a million crates"),
        ("£1.4m", "1,400,000 pounds"),
        ("£1.4m", "GBP 1.4 million"),
        ("$4,200.00", "**4200** dollars"),
        ("$45k", "forty-five thousand dollars"),
        ("€1.400,50", "1,400.50 euros"),
        ("₹1,50,000", "1.5 lakh rupees"),
        ("1 400 000 crates", "1.4 million crates"),
        ("15%", "fifteen per cent"),
        ("75%", "three quarters"),
        ("2 km", "2,000 metres"),
        ("90 minutes", "1.5 hours"),
        ("90 minutes", "1 hour 30 minutes"),
        ("30 minutes", "half an hour"),
        ("14 days", "two weeks"),
        ("10 miles", "16 km"),
        ("20 °C", "68 degrees Fahrenheit"),
        ("-5 °C", "minus five degrees Celsius"),
        ("500mg", "0.5 g"),
        ("3-5 kg", "3 kg to 5 kg"),
        ("9 March 2026", "2026-03-09"),
        ("9 March 2026", "March 9th, 2026"),
        ("9 March 2026", "09/03/2026"),
        ("9 Mar", "the ninth of March"),
        ("9-11 March", "March 9 to 11"),
        ("2026-03-09T14:30:00Z", "9 March 2026, 2.30pm"),
        ("Thursday", "Thurs"),
        ("15:30", "half past three"),
        ("15:00", "3 p.m."),
        ("noon", "12:00"),
        ("2-4pm", "14:00 to 16:00"),
        ("Zürich", "Zurich"),
        ("Zu\u0308rich", "ZURICH"),
        ("São Paulo", "Sao Paulo"),
        ("Dr Maria Lopez", "Ms. López"),
        ("Sean O’Brien", "Sean O'Brien"),
        ("the United Kingdom", "the UK"),
        ("the World Trade Organization", "the WTO"),
        ("KT-47", "`kt47`"),
        ("KT-47", "KT‑47"),
        ("+44 20 7946 0958", "020 7946 0958"),
        ("https://www.example.org/docs/", "[this](http://example.org/docs)"),
        ("src/app/main.py", "main.py"),
        ("350 crates", "٣٥٠ crates"),
        ("350 crates", "३५० crates"),
        ("1,350 crates", "１，３５０ crates"),
    ],
)
def test_a_fact_is_kept_however_it_is_written(one, other):
    for a, b in ((one, other), (other, one)):
        found = fates(relay(f"We settled on {a} then.", f"We settled on {b} then."))
        assert set(found.values()) == {"kept"}, found


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("$950", "$590"),
        ("$950", "€950"),
        ("£1.4m", "£1.4bn"),
        ("5 mg", "5 g"),
        ("12%", "21%"),
        ("-5 °C", "5 °C"),
        ("9 March 2026", "9 March 2027"),
        ("9 March", "19 March"),
        ("Tuesday", "Thursday"),
        ("3 pm", "3 am"),
        ("Maria Lopez", "Maria Gomez"),
        ("Maria Lopez", "Marta Lopez"),
        ("Ingrid Halvorsen", "Ingrid Halverson"),
        ("Leeds", "Bristol"),
        ("KT-47", "KT-74"),
        ("KT-47", "KT-470"),
        ("/srv/a/run.log", "/srv/b/run.log"),
        ("example.org/a", "example.org/b"),
        ("9007199254740993", "9007199254740992"),
    ],
)
def test_another_value_in_the_same_words_is_a_change(old, new):
    chain = relay(f"They confirmed {old} for the order.", f"They confirmed {new} for the order.")
    assert fates(chain) == {old: new}
