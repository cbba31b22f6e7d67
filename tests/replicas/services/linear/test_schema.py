"""Our schema against Linear's, and against what its newer SDK sends."""

import graphql
import pytest

from soundstage_replicas.services.linear.dispatch import GRAPH
from soundstage_replicas.services.linear.graph.documents import find_gap


@pytest.fixture(scope="module")
def sdk_operations(shared):
    text = (shared / "specs/linear/sdk-104.2.0-documents.graphql").read_text(encoding="utf-8")
    return graphql.separate_operations(graphql.parse(text, no_location=True))


def signatures(schema):
    found = {}
    for name, kind in schema.type_map.items():
        for key, field in getattr(kind, "fields", {}).items():
            found[f"{name}.{key}"] = str(field.type)
            found.update({f"{name}.{key}({arg})": str(it.type) for arg, it in getattr(field, "args", {}).items()})
    return found


def test_the_schema_is_valid():
    assert graphql.validate_schema(graphql.GraphQLSchema(GRAPH.query_type, GRAPH.mutation_type)) == []


def test_every_name_that_both_have_has_linears_type(theirs):
    ours, real = signatures(GRAPH), signatures(theirs)
    assert {name: (kind, real[name]) for name, kind in ours.items() if real.get(name, kind) != kind} == {}


def test_no_operation_input_filter_key_or_payload_field_is_invented(theirs):
    real = signatures(theirs)
    owners = [name for name in theirs.type_map if name.endswith(("Query", "Mutation", "Input", "Filter", "Payload"))]
    checked = (name for name in signatures(GRAPH) if "(" not in name and name.split(".")[0] in owners)
    assert [name for name in checked if name not in real] == []


def test_every_operation_that_we_lack_is_a_gap(theirs):
    for root, keyword in ((theirs.query_type, "query"), (theirs.mutation_type, "mutation")):
        for name in root.fields.keys() - GRAPH.type_map[root.name].fields.keys():
            errors = graphql.validate(
                GRAPH,
                graphql.parse(f"{keyword} {{ {name} }}"),
                [graphql.FieldsOnCorrectTypeRule],
                hide_suggestions=True,
            )
            assert find_gap(errors), name


def test_every_sdk_operation_on_one_of_our_root_fields_is_valid(sdk_operations):
    rules = [it for it in graphql.specified_rules if it is not graphql.OverlappingFieldsCanBeMergedRule]
    errors = {}
    for name, document in sdk_operations.items():
        operation = graphql.get_operation_ast(document)
        if operation.selection_set.selections[0].name.value in GRAPH.get_root_type(operation.operation).fields:
            errors[name] = [error.message for error in graphql.validate(GRAPH, document, rules)]
    assert len(errors) > 200
    assert {name: messages for name, messages in errors.items() if messages} == {}
