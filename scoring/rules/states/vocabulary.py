"""The words that `states` knows. They are English, but for the commonest negations."""

import re

from scoring.facts.vocabulary import languages

_listed = str.split

EMPTY = frozenset(
    _listed(
        """a an the this that these those it its he him his she her hers they them their we us our
        you your i me my who whom whose which what there is am are was were be been being has have
        had having do does did will would shall should can could might must s d ll re ve m of to in
        on at by for from with as into about or so than then also just very"""
    )
)
# They hold a statement together, and another wording often does without them.
LIGHT = _listed(
    """call name know locate happen occur take place someone something person people some currently
    recently already get make say up out"""
)
_FORMS = _listed(
    """die,dead,death win,won,winner lose,lost,loss take,took,taken give,gave,given find,found
    say,said tell,told buy,bought sell,sold pay,paid meet,met hold,held lead,led send,sent make,made
    go,went,gone,goes come,came see,saw,seen begin,began,begun run,ran fall,fell,fallen leave,left
    steal,stole,stolen shoot,shot write,wrote,written speak,spoke,spoken build,built catch,caught
    break,broke,broken choose,chose,chosen keep,kept spend,spent bring,brought get,got feel,felt
    know,knew,known drive,drove,driven fly,flew,flown rise,rose,risen grow,grew,grown think,thought
    become,became wear,wore,worn throw,threw,thrown fight,fought man,men woman,women"""
)
IRREGULAR = {form: forms.split(",")[0] for forms in _FORMS for form in forms.split(",")}
DENIALS = frozenset(
    _listed(
        """not no never neither nor none nobody nothing cannot without
        nicht kein keine keinen pas jamais non nunca não niet geen не нет δεν لا ليس לא नहीं 안"""
    )
)
JOINED_DENIAL = "[不没沒]|ません|ない|않"
NEGATIVE_PREFIX = re.compile(
    r"^(?:un(?!der|it|if)(?=\w{2,}(?:ble|ed|aid)$|able$|safe$|known$)"
    r"|in(?=\w{4,}ble$|(?:valid|correct|complete|active)$)|im(?=possible$))"
)

SPELLED = languages.NUMBERS["en"]
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
SCALES |= {"k": 10**3, "m": 10**6, "bn": 10**9}

MONTHS = _listed(
    "january february march april may june july august september october november december"
)
_DAYS = _listed("monday tuesday wednesday thursday friday saturday sunday")
CALENDAR = {
    form: name
    for name in MONTHS + _DAYS
    for form in (name, name[:3], f"{name}s")
    if form not in ("sat", "sun", "wed")
} | {"sept": "september", "tues": "tuesday", "thurs": "thursday"}
