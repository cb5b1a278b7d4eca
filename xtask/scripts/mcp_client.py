"""Takes a ticket to its plan through the official client: PITCREW PROJECT KEY."""

import asyncio
import os
import re
import sys
from pathlib import Path
from typing import Any, Literal

from mcp import Client, StdioServerParameters
from mcp.types import TextContent

STATELESS = "2026-07-28"


async def call(client: Client, tool: str, **arguments: Any) -> tuple[bool, str]:
    result = await client.call_tool(tool, arguments)
    texts = [part.text for part in result.content if isinstance(part, TextContent)]
    return not result.is_error, "".join(texts)


async def check(
    mode: Literal["auto", "legacy"], pitcrew: str, project: str, key: str
) -> None:
    server = StdioServerParameters(
        command=pitcrew, args=["serve"], env=dict(os.environ), cwd=project
    )
    async with Client(server, mode=mode) as client:
        version = client.protocol_version
        assert (version == STATELESS) == (mode == "auto"), version

        tools = (await client.list_tools()).tools
        assert all(tool.annotations for tool in tools)

        ok, text = await call(client, "do", ticket="not a key")
        assert not ok and "not a ticket key" in text, text

        ok, text = await call(client, "do", ticket=key)
        plan = re.search(r"^Plan: +(.+\.md)", text, re.MULTILINE)
        assert ok and plan, text
        assert "AC1" in Path(plan[1]).read_text(encoding="utf-8")

        for tool in tools:
            reads = tool.annotations and tool.annotations.read_only_hint
            if reads and not tool.input_schema.get("required"):
                wanted = {"query": "total"} if tool.name == "get_context" else {}
                ok, text = await call(client, tool.name, **wanted)
                assert ok and len(text) <= 8000, text
        print(f"{project}: protocol {version}, {len(tools)} tools, plan {plan[1]}")


if __name__ == "__main__":
    asyncio.run(check("auto", *sys.argv[1:]))
    asyncio.run(check("legacy", *sys.argv[1:]))
