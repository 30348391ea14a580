"""The columns of order files, by the headers that Shopify, WooCommerce and plain exports give them."""

from adtarget_dagster.inputs.fields import USER_HEADERS, Field, Kind


def _optional(name: str, kind: Kind, aliases: str) -> Field:
    return Field(name, kind, required=False, aliases=tuple(aliases.split(", ")))


_TIMES = (
    "order date, order time, created at, ordered at, date created, invoice date, purchase date, purchased at, "
    "transaction date, transaction timestamp, sale date, placed at, timestamp, datetime, date, day, paid at"
)

# No field is marked as a person's: an erased customer's rows are needed to find the rest of their orders' lines.
ORDER_FIELDS = (
    _optional(
        "user_id", "text", ", ".join([*USER_HEADERS, "customer user id, customer number, client id, household id"])
    ),
    _optional("customer", "text", "client, buyer"),  # often a name, so it serves only where nothing else does
    _optional("email", "text", "email (billing), billing email, customer email, email address, buyer email"),
    Field("time", "time", blank_ok=True, aliases=tuple(_TIMES.split(", "))),
    _optional(
        "order_id",
        "text",
        "order number, order no, order #, order name, order, invoice, invoice no, invoice number, transaction id, "
        "basket id, receipt number",
    ),
    _optional(
        "item",
        "text",
        "lineitem name, item name, product name, product title, product, description, sku, item id, product id",
    ),
    _optional("category", "text", "product category, item category, categories, product type, department"),
    _optional("quantity", "number", "lineitem quantity, qty, units, item quantity"),
    _optional("net_quantity", "number", "quantity (- refund)"),
    _optional(
        "amount",
        "number",
        "line total, line amount, order line (w/o tax), item total, net sales, sales, sales value, revenue, spend",
    ),
    _optional("price", "number", "lineitem price, unit price, item cost, item price, product price"),
    _optional(
        "total", "number", "order total, order total amount, order value, order amount, total price, total amount"
    ),
    _optional("refunded", "number", "refunded amount, order refund amount, refund amount"),
    _optional("currency", "text", "order currency, currency code"),
    _optional("status", "text", "financial status, order status, payment status"),
    _optional("cancelled_at", "text", "canceled at"),
    _optional(
        "consent",
        "text",
        "accepts marketing, accepts email marketing, buyer accepts marketing, customer accepts marketing, "
        "marketing consent, email marketing consent, marketing opt in, opt in, opted in",
    ),
)
# In any other file, Name is a person's or a product's, and Subtotal may come before discounts.
SHOPIFY_FIELDS = (
    _optional("order_id", "text", "name"),
    _optional("subtotal", "number", "order subtotal"),
)
SHOPIFY_HEADER = "lineitem name"
WHO = ("user_id", "email", "customer")
MONEY = ("amount", "price", "total")

LIST_FIELDS = (
    _optional("user_id", "text", ", ".join([*USER_HEADERS, "contact id, id"])),
    _optional("email", "text", "email address, customer email"),
)
"""Of a campaign's seed users, and of the lists that it leaves out."""
