"""The Sheets API, and the cells of spreadsheets."""
