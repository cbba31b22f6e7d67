"""The GraphQL side, all of it derived from the entities: types, filters, paging and execution."""
