"""The arguments, bodies and replies of the methods for values."""

from typing import Any, ClassVar

from pydantic import Field, ValidationInfo, field_validator
from pydantic.alias_generators import to_camel

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.sheets.api import Args, Body
from soundstage_replicas.services.google.drive.sheets.shapes import TYPES

_OPTIONS = TYPES.fields["BatchGetValuesByDataFilterRequest"] | TYPES.fields["BatchUpdateValuesRequest"]
_OPTIONS |= {"insertDataOption": "OVERWRITE|INSERT_ROWS"}


class WithOptions(Args):
    @field_validator("*")
    @classmethod
    def _one_of_its_choices(cls, value: Any, info: ValidationInfo) -> Any:
        name = to_camel(info.field_name or "")
        return TYPES.read(_OPTIONS[name], value, name) if "|" in _OPTIONS.get(name, "") else value


class Reading(WithOptions):
    major_dimension: str = Field("ROWS", description="Or COLUMNS.")
    value_render_option: str = Field("FORMATTED_VALUE", description="Or UNFORMATTED_VALUE, or FORMULA.")
    date_time_render_option: str = Field("SERIAL_NUMBER", description="Or FORMATTED_STRING.")


class Get(Reading):
    range: str


class BatchGet(Reading):
    ranges: list[str] = []


class Clear(Args):
    range: str


class Update(WithOptions):
    range: str
    value_input_option: str = Field("", description="RAW, or USER_ENTERED to read formulas, numbers and dates.")
    include_values_in_response: bool = False
    response_value_render_option: str = "FORMATTED_VALUE"
    response_date_time_render_option: str = "SERIAL_NUMBER"


class Append(Update):
    insert_data_option: str = Field("OVERWRITE", description="Or INSERT_ROWS.")


class ValueRange(Body):
    place: ClassVar[str] = "data"

    range: str = ""
    major_dimension: str = "ROWS"
    values: list[list[Any]] = []


class BatchUpdateValuesRequest(Body):
    value_input_option: str = ""
    data: list[Json] = Field([], description="Each a ValueRange.")
    include_values_in_response: bool = False
    response_value_render_option: str = "FORMATTED_VALUE"
    response_date_time_render_option: str = "SERIAL_NUMBER"


class BatchUpdateValuesByDataFilterRequest(BatchUpdateValuesRequest):
    data: list[Json] = Field([], description="Each a DataFilterValueRange.")


class BatchGetValuesByDataFilterRequest(Body):
    data_filters: list[Json] = []
    major_dimension: str = "ROWS"
    value_render_option: str = "FORMATTED_VALUE"
    date_time_render_option: str = "SERIAL_NUMBER"


class BatchClearValuesRequest(Body):
    ranges: list[str] = []


class BatchClearValuesByDataFilterRequest(Body):
    data_filters: list[Json] = []


class ClearValuesRequest(Body):
    pass


class AppendValuesResponse(Body):
    pass


class BatchClearValuesResponse(Body):
    pass


class BatchGetValuesByDataFilterResponse(Body):
    pass


class BatchGetValuesResponse(Body):
    pass


class BatchUpdateValuesByDataFilterResponse(Body):
    pass


class BatchUpdateValuesResponse(Body):
    pass


class ClearValuesResponse(Body):
    pass


class UpdateValuesResponse(Body):
    pass
