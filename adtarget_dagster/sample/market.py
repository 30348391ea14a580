"""The sample's vocabulary. Every account and brand in it is invented."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Topic:
    """Something that people are into."""

    share: float
    phrases: tuple[str, ...]  # how its fans describe themselves
    false_friends: tuple[str, ...]  # its words in the mouths of people who do not care
    parent: str  # its branch of the taxonomy
    accounts: dict[str, tuple[str, ...]]  # category -> accounts
    keywords: tuple[str, ...]  # what its ads are tagged with


def _listed(text: str) -> tuple[str, ...]:
    return tuple(text.split("|"))


TOPICS = {
    "coffee": Topic(
        0.18,
        _listed(
            "home barista|espresso before anything else|roasting my own beans|pour-over every morning|"
            "chasing the perfect flat white|single-origin coffee nerd|latte art in progress|"
            "always dialling in a new grinder|cold brew all summer|light roast loyalist|"
            "cafe hopping on weekends|cappuccino critic"
        ),
        _listed("never liked coffee|I restore coffee tables|will not spill the beans"),
        "Food & Drink",
        {
            "Espresso": _listed("crema_club|ninebar_lab|tamp_and_pull|ristretto_room|lever_heads"),
            "Coffee Roasting": _listed("first_crack_co|ember_roasters|green_bean_post|drum_diary"),
            "Filter Brewing": _listed("slow_pour|bloom_and_drip|kettle_notes|paper_filter_mag"),
        },
        _listed("espresso|beans|grinder"),
    ),
    "cycling": Topic(
        0.17,
        _listed(
            "gravel bike on weekends|road cycling addict|I commute by bike in any weather|"
            "training for a century ride|bikepacking when I can|happiest on a steep climb in the saddle|"
            "amateur bicycle mechanic|mountain bike trails|tubeless tyres convert|"
            "Sunday club ride regular|two wheels and a pannier|pedalling across the county"
        ),
        _listed("my bike has been rusting for years|serious about recycling|along for the ride"),
        "Sports",
        {
            "Road Cycling": _listed("peloton_post|col_collectors|aero_hour|chain_gang_cc|big_ring"),
            "Gravel Riding": _listed("dust_and_spokes|gravel_atlas|frame_bag_life|back_road_co"),
            "Bike Repair": _listed("spoke_key|torque_talk|greasy_cog|true_wheel_works"),
        },
        _listed("bike|gravel|helmet"),
    ),
    "skincare": Topic(
        0.16,
        _listed(
            "skincare obsessive|sunscreen every single day|serum collector|ten-step evening routine|"
            "I read moisturiser labels for fun|retinol believer|double cleanser convert|"
            "face masks on Sundays|chasing that dewy glow|fragrance-free beauty only|"
            "vitamin C in the morning|hydrating toner fan"
        ),
        _listed("no routine whatsoever|thick skin, short temper|I always forget sunscreen"),
        "Style & Beauty",
        {
            "Serums": _listed("dropper_diaries|dew_theory|the_active_edit|glow_ledger|night_drops"),
            "Sun Care": _listed("spf_society|shade_seekers|zinc_and_co|daily_fifty"),
            "Natural Beauty": _listed("oat_and_aloe|bare_shelf|wild_balm|petal_press"),
        },
        _listed("serum|sunscreen|moisturiser"),
    ),
    "gardening": Topic(
        0.17,
        _listed(
            "growing tomatoes on the balcony|allotment gardener|too many houseplants|compost enthusiast|"
            "saving seeds for spring|pruning roses|raised beds and muddy boots|greenhouse tinkerer"
        ),
        _listed("every plant I own dies"),
        "Home & Garden",
        {
            "Vegetable Growing": _listed("plot_nine|heirloom_rows|no_dig_days|seed_tin|glut_club"),
            "Houseplants": _listed("fern_friends|sill_jungle|repot_weekly|leaf_library"),
        },
        _listed("seeds|plants|tools"),
    ),
    "gaming": Topic(
        0.17,
        _listed(
            "indie games after dark|speedrunning old platformers|board game night host|"
            "building my own gaming PC|lost in a fantasy RPG|retro console collector|co-op shooter fan"
        ),
        _listed("not here to play games"),
        "Hobbies",
        {
            "Video Games": _listed("save_point|pixel_parlour|boss_rush_tv|patch_notes|coop_couch"),
            "Board Games": _listed("meeple_manor|dice_drawer|one_more_turn|cardboard_cafe"),
        },
        _listed("console|games|headset"),
    ),
    "travel": Topic(
        0.15,
        _listed(
            "thirty countries and counting|night trains over flights|backpacking on a budget|"
            "always planning the next trip|passport full of stamps|hostel connoisseur|city breaks"
        ),
        _listed("I hate airports"),
        "Leisure",
        {
            "Rail Travel": _listed("sleeper_car|platform_four|slow_tracks|window_seat_mag"),
            "Budget Travel": _listed("one_bag_only|bunk_review|fare_finder|shoestring_map"),
        },
        _listed("flights|hotels|luggage"),
    ),
}

# Followed whatever one's topic. Politics is there for the sensitive gate to find.
GENERAL_ACCOUNTS = {
    "Local News": _listed("morning_ledger|city_wire|weather_desk"),
    "Comedy": _listed("deadpan_daily|open_mic_clips|pun_office"),
    "Politics": _listed("ballot_watch|caucus_notes"),
}
GENERAL_PARENT = "News & Entertainment"

JOBS = _listed(
    "teacher|nurse|software developer|accountant|designer|student|electrician|librarian|"
    "project manager|chef|architect|shop owner|translator|photographer"
)
SMALL_TALK = _listed(
    "dog person|cat person|parent of two|opinions my own|podcast listener|early riser|night owl|"
    "bad at bios|here for the memes|always reading something|new in town|trying my best"
)
CITIES = _listed("Portland|Austin|Denver|Chicago|Boston|Seattle")
FIRST_NAMES = _listed("alex|sam|maya|noah|priya|liam|zoe|omar|elena|kai|nina|theo|ruth|ivan|june")
LAST_NAMES = _listed("rivera|chen|okafor|novak|patel|larsen|haddad|kim|moreau|silva|walsh|sato")

# Campaign -> the topic whose fans it should find.
CAMPAIGNS = {"espresso": "coffee", "gravel": "cycling", "serum": "skincare"}

# What the shop sells: a topic, a category, an item and its price.
GOODS = [
    ("coffee", "Coffee beans", "Espresso blend", 16),
    ("coffee", "Coffee beans", "Single-origin filter roast", 19),
    ("coffee", "Coffee beans", "Decaf roast", 15),
    ("coffee", "Coffee gear", "Paper filters", 6),
    ("coffee", "Coffee gear", "Hand grinder", 79),
    ("cycling", "Bike parts", "Tubeless tyre", 48),
    ("cycling", "Bike parts", "Chain oil", 9),
    ("cycling", "Bike gear", "Water bottle", 11),
    ("cycling", "Bike gear", "Frame bag", 55),
    ("skincare", "Face care", "Vitamin C serum", 32),
    ("skincare", "Face care", "Daily moisturiser", 21),
    ("skincare", "Face care", "Sunscreen", 17),
    ("gardening", "Seeds", "Tomato seeds", 4),
    ("gardening", "Seeds", "Wildflower seeds", 5),
    ("gardening", "Garden tools", "Pruning shears", 28),
    ("gaming", "Games", "Card game", 18),
    ("gaming", "Games", "Dice set", 9),
    ("gaming", "Games", "Game controller", 59),
    ("travel", "Travel gear", "Packing cubes", 24),
    ("travel", "Travel gear", "Travel mug", 22),
    ("travel", "Travel gear", "Pocket notebook", 7),
]
