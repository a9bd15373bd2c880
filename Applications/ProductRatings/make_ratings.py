"""Write train.csv and test.csv: made-up ratings that follow hidden tastes, with noise."""

import csv
import random
import statistics
import sys
from pathlib import Path

USERS, PRODUCTS, TASTES = 500, 200, 3
RATINGS, HELD_OUT = 30_000, 3_000
NOISE = 0.3


def main(folder: Path) -> None:
    draw = random.Random(1)
    users = [[draw.gauss(0, 0.7) for _ in range(TASTES)] for _ in range(USERS)]
    products = [[draw.gauss(0, 0.7) for _ in range(TASTES)] for _ in range(PRODUCTS)]
    quality = [draw.gauss(3, 0.5) for _ in range(PRODUCTS)]

    rows = []
    for pair in draw.sample(range(USERS * PRODUCTS), RATINGS):  # no pair is rated twice
        user, product = divmod(pair, PRODUCTS)
        liking = sum(a * b for a, b in zip(users[user], products[product], strict=True))
        rows.append((user, product, round(quality[product] + liking + draw.gauss(0, NOISE), 2)))

    folder.mkdir(parents=True, exist_ok=True)
    for name, part in ("test.csv", rows[:HELD_OUT]), ("train.csv", rows[HELD_OUT:]):
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows([("user", "product", "rating"), *part])
    spread = statistics.pvariance(rating for _, _, rating in rows[:HELD_OUT])
    print(f"Guessing the mean has a loss of {spread:.3f}; the noise alone has {NOISE**2:.3f}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
