"""What a function takes. Sheets converts each argument by its parameter, and applies some to each cell of an array.

A signature has a letter for each parameter. Those after `|` are optional, and those after `*` repeat.

    One value: n a number, i a whole number, b a boolean, t text as it is shown, s text without its format,
        c a criterion, v any but an error, e any, q any as it is compared.
    Many: r a range, an array or one value, g the same but always as an array, a as g and within ARRAYFORMULA,
        m as r but one value becomes a number, l as r but it becomes a boolean.
    Other: x whatever it is, and _ not yet evaluated.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from soundstage_replicas.services.google.drive.sheets.formulas.values import failure

OF_ONE_VALUE = "nibtscveq"

Body = TypeVar("Body", bound=Callable[..., Any])


class Function:
    """Its `body` takes the Evaluation and then its arguments.

    Where it `widens`, each cell of a column gives a row. Where it `takes_code`, an argument that needs no conversion
    stays an expression, so that the library gets an ordinary formula whole. An operator takes whole arrays.
    """

    def __init__(
        self, name: str, signature: str, body: Callable[..., Any], *, widens: bool = False, takes_code: bool = False
    ) -> None:
        self.name, self.body, self.widens, self.takes_code = name, body, widens, takes_code
        self.is_operator = False
        fixed, _, self._repeated = signature.partition("*")
        self._least, self._fixed = len(fixed.partition("|")[0]), fixed.replace("|", "")

    def parameters(self, count: int) -> str:
        """For that many arguments."""
        extra = count - len(self._fixed)
        if count < self._least or (extra > 0 and (not self._repeated or extra % len(self._repeated))):
            got = f"but received {count} arguments."
            raise failure("N_A", f"Wrong number of arguments to {self.name}. Expected {self._expected}, {got}")
        return (self._fixed + self._repeated * extra)[:count]

    @cached_property
    def _expected(self) -> str:
        least, most = self._least, len(self._fixed)
        if self._repeated:
            return f"at least {least} arguments{', and the rest in pairs' if len(self._repeated) > 1 else ''}"
        return f"{least} arguments" if least == most else f"between {least} and {most} arguments"


FUNCTIONS: dict[str, Function] = {}


def function(name: str, signature: str, *, widens: bool = False) -> Callable[[Body], Body]:
    def register(body: Body) -> Body:
        FUNCTIONS[name] = Function(name, signature, body, widens=widens)
        return body

    return register
