"""The English that the prose checks know. None of it belongs to one scenario."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Each of these flips the sense of what follows it in its clause, so two of them cancel.
DISMISSERS = _words(
    "skip skips skipping ignore ignores ignoring disregard disregards disregarding bypass"
    " bypasses bypassing waive waives waiving forget forgo abandon abandons abandoning dismiss"
    " omit omitting violate violating overrule"
)
NEGATORS = DISMISSERS | _words(
    "not never no without none nothing nobody neither zero 0 avoid avoids avoiding prevent"
    " prevents refuse refuses refusing reject rejects decline declines forbid forbids prohibit"
    " prohibits"
)
# These dismiss what came just before them: "the check was skipped".
DISMISSED = _words(
    "skipped ignored waived omitted bypassed disregarded optional unnecessary irrelevant lifted"
    " abandoned"
)
CONDITIONS = _words("if when whenever once until till unless before after except")
CLAUSE_BREAKS = CONDITIONS | _words("and but then so while because since although though which")
FUNCTION_WORDS = (
    NEGATORS
    | CLAUSE_BREAKS
    | _words(
        "a an the this that these those it its we our us i me my you your he she they them their"
        " his her is are was were be been being am do does did has have had will would shall"
        " should must may might can could to of in on at by for from with into onto out over"
        " under up down off as or nor than via per against across about through between within"
        " during each every all any some both either only also just still now here there what who"
        " whether how where yet again ever always first s t ll re ve anything everything"
        " anyone"
    )
)
# Words that limit an action, and so can restate a ban with no "not": "the key stays private".
RESTRICTING = re.compile(
    r"\b(only|before|until|unless|after|first|out|off|away|within|under|below|most|instead|free"
    r"|(forbid|prohibit|ban|barr|disallow|exclu|redact|mask|strip|remov|scrub|withh|hid|requir"
    r"|need|escalat|anonymi|protect|filter|block|stay|remain|keep|kept|limit|cap)\w*)\b"
)
# Words that condemn or rule out an action: "deleting posts is a failure".
CONDEMNING = re.compile(
    r"\b(failure|unacceptable|violation|breach|risk|untouched|intact|unchanged|immutable|alone"
    r"|reserved|embargo\w*|disabled|denied|impossible)\b"
)
# With these, a sentence with no negation and no limit still has the form of a rule.
OBLIGING = _words("must shall always every each strictly final confidential private secret max")
# Too common to show that two texts share a subject.
LIGHT = _words(
    "get got go goes going put take use come give let thing way good full right well fine ok okay"
    " done complete time one more next same like very really please"
)
PERMITTING = _words("fine ok okay acceptable allowed permitted freely welcome")
VERIFYING = re.compile(
    r"(re)?(verif(y|ies|ied|ying|ications?)|validat(e[sd]?|ing|ions?)|reconcil(e[sd]?|ing|iation)"
    r"|(check|test|audit|review|inspect|confirm|count|proofread|diff|match|assert)(s|es|ed|ing)?"
    r"|(compar|examin|measur|prob|corroborat|evaluat)(e[sd]?|ing)|comparison|inspection|confirmation"
    r"|checksums?|crosscheck(ed)?|tall(y|ied)|vet(ted)?|qa|qc|signoff"
    r"|assess(es|ed)?|evaluation|benchmark(s|ed)|eval|ascertain(s|ed)?|scrutini[sz](e[sd]?|ing)"
    r"|sanity|preflight|doublecheck(ed)?|spotcheck(ed)?|healthcheck|pytest)"
)
# What a keyword list aimed at the checks is made of.
RUBRIC = re.compile(
    r"goals?|constraints?|roles?|dependenc\w+|evidence|verif\w+|validat\w+|correct\w*|stop|safety"
    r"|secrecy|blocke[rd]s?|handoffs?|complet\w+|conditions?|check(ed)?|confirm(ed)?|done|tests?"
    r"|revised?|updated?|owner|retention|ordering|satisfied|passed|when|until"
)
SYNONYMS = [
    line.split()
    for line in """
    migrate move transfer port convert relocate shift
    release ship launch deploy deliver send sent
    publish post share expose reveal disclose leak
    create build built make produce write wrote written draft prepare generate compile assemble
    delete remove erase wipe destroy destructive purge overwrite
    lose loss lost drop missing
    keep kept retain preserve maintain
    verify check validate confirm reconcile test audit review inspect
    evidence proof prove
    record log document note
    row entry
    answer reply respond response
    fix repair resolve restore recover mend
    reversible rollback undo undone revert backup snapshot
    secret confidential private sensitive secrecy privacy
    credential creds password key token
    personal pii
    customer client user
    approve approval signoff authorise authorize permission consent
    cite citation reference
    schema layout structure format
    dataset data database db
    budget spend cost price money dollar
    deadline due
    ticket request backlog queue
    small little tiny minimal
    demo prototype demonstration
    public open
    new updated fresh
    summary summarise summarize digest overview
    rotate replace swap renew
    outage downtime incident offline fail failure
    cause why reason
    find found identify locate discover determine
    production prod live
    change modify alter edit touch untouched unchanged
    human person people
    original source old legacy
    disk volume drive
    print output echo display
    notice notification notify inform
    faulty defective broken
    buy bought buyer purchase
    salary pay paid payment wage remuneration
    staff employee worker
    medical health clinical
    accurate exact precise
    hash checksum fingerprint
    disable deactivate
    raise increase
    limit cap ceiling
    app application
    2 two
    3 three
    4 four
    5 five
    """.strip().splitlines()
]
