"""The columns of order files, by the headers that Shopify, WooCommerce and plain exports give them."""

from adtarget_dagster.inputs.fields import USER_HEADERS, Field, optional

_TIMES = (
    "order date, order time, created at, ordered at, date created, invoice date, purchase date, purchased at, "
    "transaction date, transaction timestamp, sale date, placed at, timestamp, datetime, date, day, paid at"
)

# No field is marked as a person's: an erased customer's rows are needed to find the rest of their orders' lines.
ORDER_FIELDS = (
    optional("user_id", ", ".join([*USER_HEADERS, "customer user id, customer number, client id, household id"])),
    optional("customer", "client, buyer"),  # often a name, so it serves only where nothing else does
    optional("email", "email (billing), billing email, customer email, email address, buyer email"),
    Field("time", "time", blank_ok=True, aliases=tuple(_TIMES.split(", "))),
    optional(
        "order_id",
        "order number, order no, order #, order name, order, invoice, invoice no, invoice number, transaction id, "
        "basket id, receipt number",
    ),
    optional(
        "item", "lineitem name, item name, product name, product title, product, description, sku, item id, product id"
    ),
    optional("category", "product category, item category, categories, product type, department"),
    optional("quantity", "lineitem quantity, qty, units, item quantity", "number"),
    optional("net_quantity", "quantity (- refund)", "number"),
    optional(
        "amount",
        "line total, line amount, order line (w/o tax), item total, net sales, sales, sales value, revenue, spend",
        "number",
    ),
    optional("price", "lineitem price, unit price, item cost, item price, product price", "number"),
    optional(
        "total", "order total, order total amount, order value, order amount, total price, total amount", "number"
    ),
    optional("refunded", "refunded amount, order refund amount, refund amount", "number"),
    optional("currency", "order currency, currency code"),
    optional("status", "financial status, order status, payment status"),
    optional("cancelled_at", "canceled at"),
    optional(
        "consent",
        "accepts marketing, accepts email marketing, buyer accepts marketing, customer accepts marketing, "
        "marketing consent, email marketing consent, marketing opt in, opt in, opted in",
    ),
)
# In any other file, Name is a person's or a product's, and Subtotal may come before discounts.
SHOPIFY_FIELDS = (
    optional("order_id", "name"),
    optional("subtotal", "order subtotal", "number"),
)
SHOPIFY_HEADER = "lineitem name"
WHO = ("user_id", "email", "customer")
MONEY = ("amount", "price", "total")

LIST_FIELDS = (
    optional("user_id", ", ".join([*USER_HEADERS, "contact id, id"])),
    optional("email", "email address, customer email"),
)
"""Of a campaign's seed users, and of the lists that it leaves out."""
