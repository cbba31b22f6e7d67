"""The operators, and the functions that the library has as Google does once their arguments are converted."""

from collections.abc import Iterable
from functools import partial

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.sheets.formulas.engine import Code
from soundstage_replicas.services.google.drive.sheets.formulas.evaluation import Evaluation
from soundstage_replicas.services.google.drive.sheets.formulas.functions.signatures import FUNCTIONS, Function
from soundstage_replicas.services.google.drive.sheets.formulas.values import (
    Array,
    Error,
    Scalar,
)

Argument = Scalar | Array | Code

# By their signatures.
_GIVING_NUMBERS = {
    "": "PI",
    "n": """ABS ACOS ACOSH ACOT ACOTH ASIN ASINH ATAN ATANH COS COSH COT COTH CSC CSCH DEGREES ERF.PRECISE ERFC
        ERFC.PRECISE EVEN EXP FACT FACTDOUBLE FISHER FISHERINV GAMMA GAMMALN GAMMALN.PRECISE GAUSS LN LOG10
        NORM.S.INV NORMSDIST NORMSINV ODD PHI RADIANS SEC SECH SIGN SIN SINH SQRT SQRTPI TAN TANH HOUR MINUTE SECOND""",
    "n|n": "DELTA ERF GESTEP LOG ROUND ROUNDDOWN ROUNDUP TRUNC",
    "nn": """ATAN2 BITAND BITLSHIFT BITOR BITRSHIFT BITXOR CHIDIST CHIINV CHISQ.DIST.RT CHISQ.INV CHISQ.INV.RT COMBIN
        COMBINA DAYS DOLLARDE DOLLARFR EFFECT MOD MROUND NOMINAL PERMUT POWER QUOTIENT T.DIST.2T T.DIST.RT T.INV
        T.INV.2T TINV""",
    "nnn": """BINOM.INV CONFIDENCE CONFIDENCE.NORM CONFIDENCE.T CRITBINOM F.DIST.RT F.INV F.INV.RT FDIST FINV GAMMA.INV
        GAMMAINV LOGINV LOGNORM.INV LOGNORMDIST NEGBINOMDIST NORM.INV NORMINV PDURATION RRI SLN STANDARDIZE TBILLEQ
        TBILLPRICE TBILLYIELD TDIST TIME""",
    "nnb": "CHISQ.DIST EXPON.DIST EXPONDIST POISSON POISSON.DIST T.DIST",
    "nnnb": "BINOM.DIST BINOMDIST F.DIST GAMMA.DIST GAMMADIST NORM.DIST NORMDIST WEIBULL WEIBULL.DIST",
    "nnn|b": "LOGNORM.DIST NEGBINOM.DIST",
    "n|b": "NORM.S.DIST",
    "nnn|nn": "BETA.INV BETADIST BETAINV FV NPER PMT PV",
    "nnn|nnn": "RATE",
    "nnnb|nn": "BETA.DIST",
    "nnnn": "HYPGEOMDIST ISPMT SYD",
    "nnnn|b": "HYPGEOM.DIST",
    "nnnn|n": "ACCRINTM DB DDB",
    "nnnnnn": "CUMIPMT CUMPRINC",
    "nnnnnn|n": "PRICE YIELD",
    "nnng": "SERIESSUM",
    "nn|m": "NETWORKDAYS WORKDAY",
    "nn|vm": "NETWORKDAYS.INTL WORKDAY.INTL",
    "r*r": "COUNT COUNTA",
    "m*m": """AVEDEV AVERAGE AVERAGEA DEVSQ GEOMEAN HARMEAN KURT MAX MAXA MEDIAN MIN MINA
        MULTINOMIAL PRODUCT SKEW SKEW.P STDEV STDEV.P STDEV.S STDEVA STDEVP STDEVPA SUM SUMSQ VAR VAR.P VAR.S
        VARA VARP VARPA""",
    "nm*m": "NPV",
    "g": "COUNTBLANK",
    "gn": "LARGE PERCENTILE PERCENTILE.EXC PERCENTILE.INC QUARTILE QUARTILE.EXC QUARTILE.INC SMALL TRIMMEAN",
    "g|n": "IRR",
    "gn|n": "PERCENTRANK PERCENTRANK.EXC PERCENTRANK.INC Z.TEST ZTEST",
    "gnn": "MIRR",
    "ng|n": "RANK RANK.AVG RANK.EQ",
    "gg": """CHISQ.TEST CHITEST CORREL COVAR COVARIANCE.P COVARIANCE.S F.TEST FTEST INTERCEPT PEARSON RSQ
        SLOPE STEYX""",
    "aa": "SUMX2MY2 SUMX2PY2 SUMXMY2",
    "gg|n": "XIRR",
    "ggnn": "T.TEST TTEST",
    "ngg": "FORECAST FORECAST.LINEAR XNPV",
    "gvg": "DAVERAGE DCOUNT DCOUNTA DMAX DMIN DPRODUCT DSTDEV DSTDEVP DSUM DVAR DVARP",
    "t": "ARABIC LEN UNICODE",
    "tt|n": "FIND",
    "s": "BIN2DEC HEX2DEC IMABS IMAGINARY IMARGUMENT IMREAL OCT2DEC",
    "sn": "DECIMAL",
    "e": "N",
}
_OTHERS = {
    "": "FALSE NA TRUE",
    "n": "ISEVEN ISODD UNICHAR",
    "n|n": "DEC2BIN DEC2HEX DEC2OCT ROMAN",
    "nn|n": "BASE",
    "nn|s": "COMPLEX",
    "nn|nbs": "ADDRESS",
    "b": "NOT",
    "l*l": "AND OR XOR",
    "r*r": "IMPRODUCT IMSUM",
    "gvg": "DGET",
    "t": "CLEAN PROPER",
    "t|n": "LEFT RIGHT",
    "tnn": "MID",
    "tnnt": "REPLACE",
    "tt": "EXACT",
    "s": "IMCONJUGATE IMCOS IMCOSH IMCOT IMCSC IMCSCH IMEXP IMLN IMLOG10 IMLOG2 IMSEC IMSECH IMSIN IMSINH IMSQRT IMTAN",
    "ss": "IMDIV IMSUB",
    "sn": "IMPOWER",
    "s|n": "BIN2HEX BIN2OCT HEX2BIN HEX2OCT OCT2BIN OCT2HEX",
    "v": "T",
    "e": "ISBLANK ISERR ISERROR ISLOGICAL ISNA ISNONTEXT ISNUMBER ISTEXT",
}
_ARITHMETIC = {"ADD": "{}+{}", "MINUS": "{}-{}", "MULTIPLY": "{}*{}", "DIVIDE": "{}/{}", "POW": "{}^{}"}
_ARITHMETIC |= {"UMINUS": "-{}", "UNARY_PERCENT": "{}%"}
_COMPARISONS = {"EQ": "{}={}", "NE": "{}<>{}", "LT": "{}<{}", "LTE": "{}<={}", "GT": "{}>{}", "GTE": "{}>={}"}
_LAYOUTS = _ARITHMETIC | _COMPARISONS | {"CONCAT": "{}&{}"}

# The last argument, where Google does without one that the library needs.
_DEFAULTS: dict[tuple[str, int], Scalar] = {(it, 1): 0.0 for it in ("ROUND", "ROUNDDOWN", "ROUNDUP")}
_DEFAULTS |= {("NORM.S.DIST", 1): True, ("LOGNORM.DIST", 3): True}
_DEFAULTS |= {("NEGBINOM.DIST", 3): False, ("HYPGEOM.DIST", 4): False}

# The library counts up to one of their numbers.
_NAMES_COUNTING = """
    BASE BINOM.DIST BINOM.INV BINOMDIST COMBIN COMBINA CRITBINOM CUMIPMT CUMPRINC DB DDB FACT FACTDOUBLE HYPGEOM.DIST
    HYPGEOMDIST NEGBINOM.DIST NEGBINOMDIST NETWORKDAYS NETWORKDAYS.INTL PERMUT POISSON POISSON.DIST WORKDAY
    WORKDAY.INTL PRICE YIELD
"""

_NAMES_KEEPING_FORMAT = """
    ABS ADD AVERAGE LARGE MAX MEDIAN MIN MINUS MROUND ROUND ROUNDDOWN
    ROUNDUP SMALL SUM TRUNC UMINUS
"""
_COUNTING, _KEEPING_FORMAT = set(_NAMES_COUNTING.split()), set(_NAMES_KEEPING_FORMAT.split())
_FORMATS = dict.fromkeys(("FV", "NPV", "PMT", "PV"), "CURRENCY") | {"TIME": "TIME"}
_FORMATS |= dict.fromkeys(("WORKDAY", "WORKDAY.INTL"), "DATE") | dict.fromkeys(("IRR", "MIRR", "RATE"), "PERCENT")
_MOMENTS = "DATE", "DATE_TIME"


def _call(name: str, is_number: bool, run: Evaluation, *arguments: Argument) -> Code:
    if name in _COUNTING:
        _count(name, run, arguments)
    operands = [run.engine.operand(it) for it in _prepared(name, run, arguments)]
    code = run.engine.code(name, operands, _LAYOUTS.get(name, ""))
    if name in ("DIVIDE", "MOD", "QUOTIENT"):
        by_zero = Error("DIVIDE_BY_ZERO", f"Function {name} parameter 2 cannot be zero.")
        code = code._replace(errors={by_zero.type: by_zero, **code.errors})
    number_format = run.convert.number_format(_FORMATS[name]) if name in _FORMATS else _inferred(name, operands, run)
    return code._replace(is_number=is_number, format=number_format)


def _prepared(name: str, run: Evaluation, arguments: tuple[Argument, ...]) -> Iterable[Argument]:
    if (name, len(arguments)) in _DEFAULTS:
        return *arguments, _DEFAULTS[name, len(arguments)]
    if name in ("COUNT", "COUNTA"):  # the library passes on an error that is not in an array
        return (Array([[it]]) if isinstance(it, Error) else it for it in arguments)
    if name.startswith(("NETWORKDAYS", "WORKDAY")):  # holidays may be text
        return (it.mapped(run.convert.as_typed) if isinstance(it, Array) else it for it in arguments)
    if name in ("IMPRODUCT", "IMSUM", "MULTINOMIAL"):  # the library's take no ranges
        arrays = [run.array(it) for it in arguments]
        run.budget.spend(sum(it.size for it in arrays))
        values = [value for it in arrays for value in it.values() if value is not None]
        run.budget.spend(sum(abs(it) for it in values if isinstance(it, float)) / 20 if name == "MULTINOMIAL" else 0)
        return values or [0.0]
    return arguments


def _count(name: str, run: Evaluation, arguments: tuple[Argument, ...]) -> None:
    numbers = [abs(it) for it in arguments if isinstance(it, float)]
    if name.startswith("NETWORKDAYS"):
        numbers = [numbers[0] - numbers[1]]
    elif name.startswith("WORKDAY") or name in ("CUMIPMT", "CUMPRINC"):
        numbers = numbers[1:2]
    elif name in ("DB", "DDB"):
        numbers = numbers[3:4]
    run.budget.spend(max(map(abs, numbers)) / 20)


def _inferred(name: str, operands: list[Code], run: Evaluation) -> Json | None:
    formats = [it.format for it in operands if it.format]
    kinds = [it.get("type") for it in formats]
    if name in ("MULTIPLY", "DIVIDE"):
        is_money = kinds.count("CURRENCY") == 1 and not (name == "DIVIDE" and operands[0].format != formats[0])
        return formats[kinds.index("CURRENCY")] if is_money else None
    if name not in _KEEPING_FORMAT or not formats:
        return None
    if name == "MINUS" and len(kinds) == 2 and all(it in _MOMENTS for it in kinds):
        return None
    if name == "ADD" and set(kinds) == {"DATE", "TIME"}:
        return run.convert.number_format("DATE_TIME")
    return formats[0]


def _register(name: str, signature: str, is_number: bool) -> None:
    body = partial(_call, name, is_number)
    FUNCTIONS[name] = Function(name, signature, body, takes_code=name not in {*_COUNTING, "COUNT", "COUNTA"})


for _table in _GIVING_NUMBERS, _OTHERS:
    for _signature, _names in _table.items():
        for _name in _names.split():
            _register(_name, _signature, _table is _GIVING_NUMBERS)
for _name, _layout in _LAYOUTS.items():
    _letter = "n" if _name in _ARITHMETIC else "q" if _name in _COMPARISONS else "s"
    _register(_name, _letter * _layout.count("{}"), _name in _ARITHMETIC)
    FUNCTIONS[_name].is_operator = True
