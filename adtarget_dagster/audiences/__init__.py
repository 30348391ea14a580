"""From ranked people to audiences that can be uploaded and defended."""

RULES = {
    "removed_by_where": "who do not meet its condition",
    "removed_as_recent_buyers": "who ordered lately",
    "removed_by_lists": "who are on its lists to exclude",
    "removed_by_campaigns": "who are in other campaigns",
    "removed_as_known": "who are its buyers or seed users already",
}
"""A campaign's rules, in the order that they apply: each one's column in the plan, and its words."""
