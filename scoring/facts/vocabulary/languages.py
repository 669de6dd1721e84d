"""The commonest words, months, weekdays and number words of the languages that are told apart."""

from scoring.facts.vocabulary import listed, numbered

FUNCTION_WORDS = {
    "en": listed("the and of to is that for with are was be it this on at by from will have must"),
    "fr": listed("le la les des du et est une un pour dans que qui sur avec au aux sont de pas"),
    "de": listed("der die das und ist ein eine mit fur den dem von zu nicht auf sind im bis wird"),
    "es": listed("el la los las del y es una un para en que con por se de al son su como"),
    "it": listed("il la le gli della di e una un per che con non sono del alla nel da dei"),
    "pt": listed("o os da do das dos e uma um para em que com nao de ao sao na por"),
    "nl": listed("de het een en van voor met op dat zijn niet te naar wordt aan om bij"),
}
MONTHS = numbered(
    "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug"
    " september/sep/sept october/oct november/nov december/dec"
)
OTHER_MONTHS = numbered(
    "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
    "januar februar marz april mai juni juli august september oktober november dezember",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
)
WEEKDAYS = numbered(
    "monday/mondays tuesday/tuesdays wednesday/wednesdays thursday/thursdays friday/fridays"
    " saturday/saturdays sunday/sundays",
    "lundi mardi mercredi jeudi vendredi samedi dimanche",
    "montag dienstag mittwoch donnerstag freitag samstag sonntag",
    "lunes martes miercoles jueves viernes sabado domingo",
    "lunedi martedi mercoledi giovedi venerdi sabato domenica",
    "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag",
)
SHORT_WEEKDAYS = numbered("mon tue/tues wed thu/thur/thurs fri sat sun")
NUMBERS = {
    "en": numbered(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
        " fifteen sixteen seventeen eighteen nineteen",
        first=0,
    )
    | {
        word: 10 * tens
        for word, tens in numbered(
            "twenty thirty forty fifty sixty seventy eighty ninety", first=2
        ).items()
    },
    "fr": numbered("deux trois quatre cinq six sept huit neuf dix onze douze", first=2),
    "de": numbered("zwei drei vier funf sechs sieben acht neun zehn elf zwolf", first=2),
    "es": numbered("dos tres cuatro cinco seis siete ocho nueve diez once doce", first=2),
    "it": numbered("due tre quattro cinque sei sette otto nove dieci undici dodici", first=2),
    "pt": numbered("dois/duas tres quatro cinco seis sete oito nove dez onze doze", first=2),
    "nl": numbered("twee drie vier vijf zes zeven acht negen tien elf twaalf", first=2),
}
ORDINALS = numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth"
    " fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
) | {"thirtieth": 30}
