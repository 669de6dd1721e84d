"""English words that are no names, and those that mean the same around a fact."""

import re
from functools import lru_cache

from scoring.facts.vocabulary import grouped, listed

STOP = listed("""
    a about above across after again against ago all almost along already also although always am
    among an and another any anyone anything approximately are around as at away be because been
    before behind being below beside besides between beyond both but by can cannot could d despite
    did do does don done down during each either else even ever every everyone everything exactly
    few for from further had has have having he hence her here hers him his how however i if in
    including inside instead into is it its just least less like ll m many may maybe me meanwhile
    might more most much must my near nearly neither never no nobody none nor not nothing now of
    off often on once one only onto or other others otherwise our ours out outside over own per
    perhaps please plus rather re roughly s same several shall she should since so some someone
    something sometimes soon still such t than that the their them then there therefore these they
    this those though through throughout thus till to too toward towards under unless unlike until
    up upon us ve versus very via vs was we well were what whatever when where whereas whether which
    while who whom whose why will with within without would yes yet you your
""")
# Capitalised only by their place in a sentence, a heading or a label.
COMMON = STOP | listed("""
    able accept access account act action active add address advice age agenda agent agree aim alert
    allow amount analysis analyze answer apply approach approve area argument arrive art article ask
    assign assistant assume attend author average avoid award back background bad balance base basic
    battery begin benefit best better big bill black blue board body book box break brief bring
    budget build business buy calculate call cancel capacity car card care carry case cash catch
    category cause challenge change chapter character charge check child children choice choose
    claim class clean clear client close code cold collect color colour combine come comfort comment
    common company compare complete compute concern confirm consider contact content context
    continue control convert copy core correct cost count cover create credit critical current
    customer cut daily data date day deadline deal dear decide define deliver delivery deposit
    design detail determine develop discover discuss divide document dose draft draw drive driver
    drop due early easy edit effect email end energy enjoy ensure enter entry error estimate
    evaluate event example expect expert explain explore extra fact fail false family fast feature
    fee feedback feel field figure file fill final finance find finish first fix flight focus follow
    food form format forward free full fund future game general get give global go goal good grade
    grand great green group guest guide half hand handle handoff head health hello help hey hi high
    hint history hold home hope hour human idea identify image impact improve include income inform
    initial input invite invoice issue item job join keep key kind know label language large last
    late later latest launch lead learn leave left length let letter level life light limit line
    link list listen live load local log long look loss love low lunch mail main major make manage
    manager market match maximum mean medium meet member memo memory message method minimum minor
    minute miss mode model money month move multiply music name need net new news next nice night
    noise normal note notice notify number object offer ok okay old open order original outcome
    output overall overview owner pack page paper part pass past patient pay people period person
    phase phone pick place plan play point policy post power premium prepare present press previous
    price primary print prior problem process product profit program progress project prompt proof
    provide public purchase purpose put quick quote range rate reach read ready real reason receive
    recent recipient record red refund regard reject release remember remind reminder remove rent
    repeat replace reply report request require research reserve resource respond response rest
    result return revenue review revise right risk role round route rule run safe safety sale sample
    save say scene schedule science scope score search second see select send sender series serve
    service set share shift ship short show sign simple size small solve song sorry sound source
    speak special spend staff stage standard start state status stay step stop story strength strong
    structure study style subject submit subtract success suggest sum summarize summary supplier
    supply support sure system table take talk target task tax team tech tell term test text thank
    theme thing think third thought ticket time timeline tip title today together tomorrow tone
    tonight tool top topic total track train transfer travel trip true try turn type ultimate unit
    unknown update urgent use user valid value vendor venue verdict verify version view visit
    volunteer wait walk want watch water way weak weather week weight welcome white whole win word
    work world write wrong year yesterday young ai api ascii asap ceo cet csv cto eod est eta faq
    fyi gmt html http id inst json llm na pdf pm ps pst qty ref rsvp sql tbd tl todo tv url utc xml
    yaml null mpg red yellow purple pink grey gray positive negative neutral
""")
_ENDING = re.compile(
    r"...(?:[ts]ion|ment|ness|[ae]nce|ity|ship|ing|ed|[lte]ly|ous|ive|[ai]ble|ful|less|ical|ional"
    r"|i[sz]e|ify|ology|ism|ist|ure|ory|ency)s?\Z"
)
# What a number may count without being a fact: it is an instruction, or numbers a part of the text.
OF_THE_TEXT = listed("""
    word words sentence sentences paragraph paragraphs bullet bullets token tokens character
    characters step steps decimal key main
""")
NUMBERED = listed("""
    step steps option part point item section chapter phase round hop stage agent task question
    example figure table note turn attempt paragraph sentence rule fact tip result source document
    doc passage answer solution method approach case value line draft iteration message summary
    block
""")
ARITHMETIC = listed("""
    total totals totaling totalling sum altogether combined overall remaining remainder remain
    remains left leaves leaving balance difference average each per apiece subtotal rest other
""")
RATING = listed("score scores confidence rating rated overall grade probability")

_ALIKE = grouped("""
    budget spend spent limit cap ceiling allow approv fund afford,
    cost pric pay paid charg worth,
    deliver delivery arriv arrival ship bring brought send sent reach drop,
    deadlin due latest,
    start begin began open kickoff commenc,
    end finish clos conclud,
    leav depart departur,
    meet met appointment,
    contact call phon ring,
    cod referenc ref id identifier,
    peopl person guest attende participant,
    ris ros increas grew grow,
    fall fell decreas declin,
    dos dosag,
    buy purchas,
    kid child children,
    staff employe worker
""")
_SUFFIX = re.compile(r"(?<=...)(?:ies|ings?|ed|es|(?<!s)s|e)\Z")


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    """The same for a word's forms, and for a few that are often swapped in retelling."""
    root = _SUFFIX.sub(lambda found: "y" * (found[0] == "ies"), word)
    return _ALIKE.get(root, root)


_COMMON_STEMS = frozenset(map(stem, COMMON))


@lru_cache(maxsize=16384)
def is_common(word: str) -> bool:
    is_a_form = word.endswith(("s", "ed", "ing")) and stem(word) in _COMMON_STEMS
    return word in COMMON or is_a_form or bool(_ENDING.search(word))
