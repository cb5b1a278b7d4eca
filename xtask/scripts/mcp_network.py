"""Calls a tool through the official client over HTTP and SSE: PITCREW URL TOKEN."""

import asyncio
import sys
from typing import Any, Literal

import httpx2
from mcp import Client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent


async def check(name: str, transport: Any, mode: Literal["auto", "legacy"]) -> None:
    async with Client(transport, mode=mode) as client:
        tools = (await client.list_tools()).tools
        text = (await client.call_tool("do", {"ticket": "SHOP-1"})).content[0]
        assert isinstance(text, TextContent) and "Plan:" in text.text, text
        print(f"Python, {name}: protocol {client.protocol_version}, {len(tools)} tools")


async def main(url: str, token: str) -> None:
    headers = {"Authorization": f"Bearer {token}"}
    modes: list[Literal["auto", "legacy"]] = ["auto", "legacy"]
    for mode in modes:
        async with httpx2.AsyncClient(headers=headers) as http:
            transport = streamable_http_client(f"{url}/mcp", http_client=http)
            await check("HTTP", transport, mode)
    await check("SSE", sse_client(f"{url}/sse", headers=headers), "legacy")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[2:]))
