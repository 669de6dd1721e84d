import html
import re

from handoff.models import Pin
from tests.chains import chain
from tests.history.support import words

PAGE = "/experiments/relay/"
TAB = PAGE + "findings/"


def design(passing=(7, 2), **fields):
    return [
        chain(f"t{n}", condition, n < count, **fields)
        for n in range(8)
        for condition, count in zip("xy", passing, strict=True)
    ]


def fields_of(markup):
    return dict(re.findall(r'name="(key|seen)" value="(\w*)"', markup))


def opened(client, page="", nth=0):
    """Follows a page's Pin button. The function that it returns sends that form."""
    link = re.findall(r'href="([^"]*/findings/new/[^"]*)"', client.get(PAGE + page).text)[nth]
    hidden = fields_of(client.get(address := html.unescape(link)).text)
    return lambda sentence: client.post(address, hidden | {"sentence": sentence})


def pin(client, sentence, page="", nth=0):
    assert opened(client, page, nth)(sentence).status_code == 302
    return Pin.objects.latest("pk")


def sentences(client, tab=TAB):
    return [each.pin.sentence for each, _, _ in client.get(tab).context["findings"]]


def changes(client, tab=TAB):
    return [each.gone or each.changes for each, _, _ in client.get(tab).context["findings"]]


def report(client, query=""):
    page = client.get(f"{PAGE}report/{query}").getvalue().decode()
    body = page.partition("<main>")[2].partition("</main>")[0]
    return html.unescape(words(type("Page", (), {"text": body})))
