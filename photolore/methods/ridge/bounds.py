"""How many photos or terms an array may have, beside a column for each concept."""

from photolore.learning.bounds import Bound

LISTS = Bound(2_000_000, 1_000, 16_000)
REVIEWED = Bound(6_000_000, 3_000, 100_000)
UNLABELED = Bound(2_000_000, 1_000, 8_000)
SELF_TAUGHT = Bound(5_000_000, 2_000, 20_000)
SOLVED_TERMS = Bound(8_000_000, 3_000, 100_000)
WARM_TERMS = Bound(4_000_000, 500, 60_000)
CACHED_TERMS = Bound(20_000_000, 1_000, 1_000_000)
