"""The official SDK's client, over each transport."""

import json
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from tests.support import MINDBUS


class Agent:
    def __init__(self, client):
        self.client = client

    async def text(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    async def call(self, tool, /, **arguments):
        return json.loads(await self.text(tool, **arguments))

    async def contents(self, tool, /, **arguments):
        return [item["content"] for item in (await self.call(tool, **arguments))["items"]]

    async def refusal(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text


@asynccontextmanager
async def over_stdio(real, agent, *options, mode="auto"):
    server = StdioServerParameters(
        command=MINDBUS, args=["-a", agent, "mcp", *options], env=real.environment(), cwd=real.path.parent
    )
    async with Client(server, mode=mode) as client:
        yield Agent(client)


@asynccontextmanager
async def over_http(http, agent, mode="auto"):
    async with (
        httpx2.AsyncClient(headers=http.headers(agent), timeout=120) as connection,
        Client(streamable_http_client(f"{http.url}/mcp", http_client=connection), mode=mode) as client,
    ):
        yield Agent(client)


@asynccontextmanager
async def over_sse(http, agent):
    async with Client(sse_client(f"{http.url}/sse", http.headers(agent)), mode="legacy") as client:
        yield Agent(client)
