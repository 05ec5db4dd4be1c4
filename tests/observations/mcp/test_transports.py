"""The SDK's own client, against the real command and the real server."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError

from config.models import ApiToken
from tests.support.factories import BOARD, jobs

TOOLS = {"search", "lookup", "ad", "history", "role", "trend", "source_health"}


def run(coroutine):
    """In a thread of its own, as a browser test may have left a loop running in this one."""
    with ThreadPoolExecutor() as pool:
        return pool.submit(asyncio.run, asyncio.wait_for(coroutine, 120)).result()


async def use_every_tool(client, ad):
    async def call(tool, **arguments):
        result = await client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    async def refusal(tool, **arguments):
        result = await client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text

    assert {tool.name for tool in (await client.list_tools()).tools} == TOOLS
    role, found, looked_up, one, history, trend, health = await asyncio.gather(
        call("role", role_id=ad["role_id"]),
        call("search", q="köchin", facets=["language"]),
        call("lookup", url=ad["url"]),
        call("ad", ad_id=ad["ad_id"], as_of="2999-01-01"),
        call("history", ad_id=ad["ad_id"]),
        call("trend", q="köchin"),
        call("source_health", state="ok"),
    )
    assert role["ads"] == found["hits"] == looked_up["ads"] == [one] == [ad]
    assert [row["kind"] for row in history["history"]] == ["opened"]
    assert trend["weeks"][-1]["open"] == 1
    assert (health["states"]["ok"], health["sources"][0]["url"]) == (1, BOARD)
    assert await refusal("search", colour="red") == "colour: there is no such filter"
    assert await refusal("ad", ad_id="ad_none") == "No ad has this id."
    assert "URL" in await refusal("lookup", url="not one")
    with pytest.raises(MCPError, match="no tool"):
        await client.call_tool("delete", {})


def test_it_serves_every_tool_over_stdio(installed, internet):
    internet.boards[BOARD] = jobs(1, title="Köchin")
    installed.read(BOARD)
    [ad] = installed.ads()
    command = StdioServerParameters(
        command=installed.command, args=["mcp"], env=installed.env, cwd=installed.home
    )

    async def session():
        async with Client(command) as client:
            await use_every_tool(client, ad)

    run(session())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_it_serves_every_tool_over_http(live_server, publish, jobcache, bearer, mode):
    publish("Köchin")
    [ad] = jobcache.ads()

    async def session():
        async with httpx2.AsyncClient(headers=bearer, timeout=60) as http:
            transport = streamable_http_client(f"{live_server.url}/api/v1/mcp", http_client=http)
            async with Client(transport, mode=mode) as client:
                await use_every_tool(client, ad)

    run(session())


def test_it_wants_the_same_tokens_as_the_api(client, bearer):
    def status(headers):
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        headers = headers | {"Accept": "application/json, text/event-stream"}
        return client.post("/api/v1/mcp", body, "application/json", headers=headers).status_code

    _, importer = ApiToken.objects.issue("importer", ["import"])

    assert status(bearer) == 200
    assert status({}) == 401
    assert status({"Authorization": f"Bearer {importer}"}) == 403
    assert status(bearer | {"Origin": "https://other.example"}) == 403
    assert client.get("/api/v1/mcp", headers=bearer).status_code == 405
