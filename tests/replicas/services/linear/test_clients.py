import pytest
from gql import Client, GraphQLRequest, gql
from gql.transport.exceptions import TransportQueryError
from gql.transport.httpx import HTTPXTransport

from tests.support.clients import trusting
from tests.support.linear import URL, uuid


def test_the_official_sdk_handles_every_entity(run_agent, node_scripts):
    result = run_agent("--template", "company/linear", "--user", "ruth", "--", "node", node_scripts / "linear.js")
    assert result["gaps"] == []


def test_gql_checks_its_queries_against_our_introspection(linear):
    env = linear.env
    transport = HTTPXTransport(URL, proxy=env.proxy_url, verify=trusting(env.ca_certificate), trust_env=False)
    with Client(transport=transport, fetch_schema_from_transport=True) as session:

        def run(query, **variables):
            return next(iter(session.execute(GraphQLRequest(gql(query), variable_values=variables)).values()))

        create = "mutation($i: IssueCreateInput!) { issueCreate(input: $i) { issue { identifier } } }"
        assert run(create, i={"teamId": uuid("ENG"), "title": "New"})["issue"] == {"identifier": "ENG-5"}
        run('mutation { issueUpdate(id: "ENG-5", input: {title: "Newer"}) { success } }')
        comment = run('mutation { commentCreate(input: {issueId: "ENG-5", body: "a"}) { comment { id } } }')["comment"]
        run('mutation($id: String!) { commentUpdate(id: $id, input: {body: "b"}) { success } }', **comment)
        newest = run("{ issues(first: 1) { nodes { title comments { nodes { body } } } } }")["nodes"]
        assert newest == [{"title": "Newer", "comments": {"nodes": [{"body": "b"}]}}]
        run("mutation($id: String!) { commentDelete(id: $id) { success } }", **comment)
        run('mutation { issueDelete(id: "ENG-5") { success } }')
        assert run('{ issue(id: "ENG-5") { trashed } }') == {"trashed": True}
        with pytest.raises(TransportQueryError, match="Entity not found"):
            run("query($id: String) { comment(id: $id) { id } }", **comment)
