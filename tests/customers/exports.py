"""Order files as shops export them. The rows are invented."""

SHOPIFY_HEADER = (
    "Name,Email,Financial Status,Paid at,Currency,Subtotal,Shipping,Total,Created at,Lineitem quantity,Lineitem name,"
    "Lineitem price,Cancelled at,Refunded Amount,Billing Name\n"
)


SHOPIFY = SHOPIFY_HEADER + (
    "#1001,Ann@Example.com,paid,,USD,45.00,5.00,50.00,2026-03-02 23:30:00 -0500,2,Coffee,10.00,,0.00,Ann\n"
    "#1001,,,,,,,,,1,Grinder,30.00,,,\n"
    "#1002,bob@example.com,refunded,,USD,10.00,0,10.00,2026-03-03 10:00:00 -0500,1,Coffee,10.00,,10.00,Bob\n"
    "#1003,bob@example.com,paid,,USD,10.00,0,10.00,2026-03-04 10:00:00 -0500,1,Tea,10.00,2026-03-04 11:00,0,Bob\n"
    "#1003,,,,,,,,,1,Mug,0.00,,,\n"
    "#1004,ann@example.com,partially_refunded,,USD,40.00,10,50.00,2026-03-05 10:00:00 -0500,4,Tea,10.00,,25.00,Ann\n"
    "#1005,,paid,,USD,8.00,0,8.00,2026-03-06 10:00:00 -0500,1,Mug,8.00,,0,\n"
)


WOOCOMMERCE = (
    "Order Number,Order Status,Order Date,Customer User ID,Email (Billing),Order Refund Amount,Order Total Amount,"
    "Item Name,Quantity (- Refund),Item Cost\n"
    "7,Completed,2026-03-01 09:00,12,ann@example.com,10,35,Coffee,2,10\n"
    ",,,,,,,Filter,1,5\n"
    "8,Failed,2026-03-02 09:00,12,ann@example.com,0,10,Coffee,1,10\n"
    "9,Processing,2026-03-03 09:00,0,ANN@example.com,0,10,Tea,1,10\n"
    "10,Completed,2026-03-04 09:00,0,bob@example.com,0,10,Tea,1,10\n"
    "11,Pending payment,2026-03-04 09:00,0,cy@example.com,0,10,Tea,1,10\n"
)
