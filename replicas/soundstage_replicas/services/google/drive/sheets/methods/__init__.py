"""The methods of Sheets' API. Importing this registers them."""

from soundstage_replicas.services.google.drive.sheets.methods import metadata, spreadsheets, values

__all__ = ["metadata", "spreadsheets", "values"]
