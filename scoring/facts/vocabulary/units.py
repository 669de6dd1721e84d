"""Units, each with what it measures and its size, so that 2 km is 2,000 m."""

from decimal import Decimal
from typing import NamedTuple

from scoring.facts.vocabulary import grouped


class Unit(NamedTuple):
    measures: str  # a currency's code, in capitals, or a dimension
    size: Decimal = Decimal(1)


def _sizes(rows: str) -> dict[str, Decimal]:
    return {word: Decimal(size) for word, size in grouped(rows).items() if word != size}


SCALES = _sizes("""
    12 dozen, 100 hundred, 1e3 thousand mille tausend 千 тысяч тыс हजार الف, 1e4 万 萬 만,
    1e5 lakh lakhs लाख, 1e7 crore crores करोड, 1e8 亿 億 억, 1e12 trillion tn,
    1e6 million millions mn mln mio millionen millon millones milione milioni milhao milhoes miljoen
    млн миллион миллиона миллионов مليون 百万,
    1e9 billion bn milliard milliards milliarde milliarden mrd miliardi miljard млрд مليار
""")
SHORT_SCALES = _sizes("1e3 k, 1e6 m mm, 1e9 b")
_CURRENCIES = grouped("""
    USD $ us$ usd dollar dollars bucks dolares dollari 美元 ドル دولار долларов डॉलर,
    EUR € eur euro euros 欧元 ユーロ يورو евро, GBP £ gbp quid sterling livres pfund libras 英镑,
    JPY ¥ jpy yen 円 cny rmb yuan 元, INR ₹ inr rs rupee rupees रुपये, CHF chf franc francs franken,
    KRW ₩ krw 원, RUB ₽ rubles roubles рублеи руб, SEK sek kr nok dkk kronor kroner,
    BRL r$ brl reais, PLN pln zloty, MXN mxn pesos, AED aed dirhams, ZAR zar, KES kes, NGN ₦ ngn
""") | dict.fromkeys(("cad", "aud", "nzd", "sgd", "hkd"), "USD")
CURRENCIES = {word: Unit(code) for word, code in _CURRENCIES.items() if word != code}
PERCENT = Unit("percent", Decimal("0.01"))
_DIMENSIONS = {
    "length": """.001 mm millimetre millimeter, .01 cm centimetre centimeter, 1 m metre meter,
        1000 km kilometre kilometer 公里 км, .0254 inch inches, .3048 ft foot feet, .9144 yd yard,
        1609.344 mi mile""",
    "mass": """1e-6 mcg μg ug microgram, .001 mg milligram, 1 g gram gramme, 28.3495 oz ounce,
        1000 kg kilo kilogram kilogramme 公斤 кг, 453.592 lb, 1e6 t tonne ton""",
    "volume": ".001 ml millilitre milliliter, .01 cl, 1 l litre liter, 3.785 gal gallon",
    "duration": """.001 ms millisecond, 1 sec second, 60 min minute minuten minuto,
        3600 h hr hour heure stunde stunden hora, 86400 day jour tage tagen dia giorni,
        604800 wk week semaine woche wochen semana, 1209600 fortnight""",
    "months": "1 month mois monate monaten meses, 12 yr year ans jahre jahren anos, 120 decade",
    "data": "1 byte, 1e3 kb kilobyte, 1e6 mb megabyte, 1e9 gb gigabyte, 1e12 tb terabyte",
    "power": "1 w watt, 1e3 kw kilowatt, 1e6 mw megawatt, 1e9 gw gigawatt",
    "energy": "1 kwh, 1e3 mwh, 1e6 gwh",
    "speed": "1 km/h kph kmh, 1.609344 mph",
    "area": "1 m2 sqm, 1e4 hectare, 4046.86 acre",
    "frequency": "1 hz, 1e3 khz, 1e6 mhz, 1e9 ghz",
    "voltage": "1 v volt, 1e3 kv",
    "celsius": "1 °c celsius",
    "fahrenheit": "1 °f fahrenheit",
}
# Either money or weight.
POUNDS = Unit("pounds")
UNITS = (
    {
        spelling: Unit(dimension, size)
        for dimension, rows in _DIMENSIONS.items()
        for word, size in _sizes(rows).items()
        for spelling in (word, f"{word}s" if len(word) > 1 else word)
    }
    | CURRENCIES
    | dict.fromkeys(("%", "percent", "per cent", "pct", "prozent", "pour cent"), PERCENT)
    | dict.fromkeys(("por ciento", "por cento", "per cento", "procent", "процентов"), PERCENT)
    | dict.fromkeys(("pound", "pounds"), POUNDS)
    | dict.fromkeys(("cent", "cents"), Unit("USD", Decimal("0.01")))
    | {"pence": Unit("GBP", Decimal("0.01"))}
)
