"""Records an MCP client's tool calls in a trail, and then checks them with a rule.

It makes the trail `mcp-trail` and the key file `mcp-agent.pub.json` in the current directory.
"""

import argparse
import asyncio
import sys
import uuid
from pathlib import Path
from typing import Any

import hats
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.types import CallToolResult

HERE = Path(__file__).resolve().parent


async def call_tool(session: ClientSession, trail: hats.Trail, tool: str, arguments: dict[str, Any]) -> CallToolResult:
    """The call is durable before it is sent, so not even a crash can leave it unrecorded."""
    call = str(uuid.uuid4())
    trail.record({"event": "call", "call": call, "tool": tool, "arguments": arguments})
    await asyncio.to_thread(trail.flush)
    try:
        result = await session.call_tool(tool, arguments)
    except BaseException as error:
        trail.record({"event": "error", "call": call, "error": repr(error)})
        raise
    trail.record({"event": "result", "call": call, "result": result.model_dump(mode="json", exclude_none=True)})
    return result


async def act(trail: hats.Trail, amount_cents: int) -> None:
    """A real agent would let its model choose the calls."""
    server = StdioServerParameters(command=sys.executable, args=[str(HERE / "server.py")])
    async with stdio_client(server) as (read, write), ClientSession(read, write) as session:
        await session.initialize()
        await call_tool(session, trail, "look_up", {"order": 17})
        await call_tool(session, trail, "refund", {"order": 17, "amount_cents": amount_cents})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("amount_cents", type=int, help="how much the agent refunds")
    amount_cents = parser.parse_args().amount_cents

    hats.create_trail("mcp-trail", name="mcp-agent", exist_ok=True)
    with hats.Trail("mcp-trail", source="tools") as trail:
        asyncio.run(act(trail, amount_cents))

    # This agent runs only now and then, so the time between its runs is no gap to worry about.
    result = hats.verify("mcp-trail", key="mcp-agent.pub.json", rules=HERE / "rules.yaml", max_gap="365d")
    print(result.status)
    for finding in result.failures:
        print(finding)
    return result.exit_code


if __name__ == "__main__":
    sys.exit(main())
