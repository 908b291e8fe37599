"""Write visits.csv and mailing.csv: a made-up shop's visits in one year, and its trial of a coupon.

From October on, fewer visitors with Safari buy, and more visitors come from adverts, who seldom buy.
The coupon makes new customers buy more often, and those of over three years less often.
"""

import csv
import random
from datetime import date, timedelta
from pathlib import Path

REGIONS = ["North", "East", "South", "West"]


def visit(chance):
    day = date(2024, 1, 1) + timedelta(chance.randrange(366))
    is_late = day.month >= 10
    browser = chance.choices(["Chrome", "Safari", "Firefox", "Edge"], [50, 30, 10, 10])[0]
    channel = chance.choices(["search", "email", "advert"], [40, 20, 40] if is_late else [55, 27, 18])[0]
    rate = (0.1 if channel == "advert" else 0.35) * (0.5 if is_late and browser == "Safari" else 1)
    has_bought = chance.random() < rate
    spent = round(chance.lognormvariate(3.5, 0.6), 2) if has_bought else 0
    return [day, browser, channel, chance.choice(REGIONS), spent, "yes" if has_bought else "no"]


def customer(chance):
    months, arm = chance.randrange(1, 61), chance.choice(["none", "coupon"])
    effect = 0.15 if months <= 12 else -0.1 if months > 36 else 0
    has_bought = chance.random() < 0.2 + months / 300 + effect * (arm == "coupon")
    return [chance.choice(REGIONS), months, chance.choice(["app", "web"]), arm, "yes" if has_bought else "no"]


if __name__ == "__main__":
    chance = random.Random(0)
    for name, header, row, size in (
        ("visits.csv", "day,browser,channel,region,spent,bought", visit, 40_000),
        ("mailing.csv", "region,months,device,arm,bought", customer, 20_000),
    ):
        with Path(name).open("x", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header.split(","), *(row(chance) for _ in range(size))])
