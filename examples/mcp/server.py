"""A small MCP server for a shop. It does whatever it is asked."""

from mcp.server.fastmcp import FastMCP

shop = FastMCP("shop", log_level="WARNING")


@shop.tool()
def look_up(order: int) -> str:
    """Says what an order cost."""
    return f"order {order} cost 1200 cents"


@shop.tool()
def refund(order: int, amount_cents: int) -> str:
    """Pays money back."""
    return f"refunded {amount_cents} cents for order {order}"


if __name__ == "__main__":
    shop.run()
